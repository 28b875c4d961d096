"""Deciding on a provision. Each route answers with the provision as it then is."""

from flask import Response

from datapool.provisions import answers, review
from datapool.provisions.queries import get_provision
from datapool.reports.questions import affected_numbers
from datapool.reports.status import ProvisionStatus
from datapool.validators.framework import Answer
from datapool.web.api.base import Body, blueprint
from datapool.web.api.operations import operation
from datapool.web.api.provisions import status_of
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text, moment


class Answering(Body):
    run: int
    check: Text
    choice: Text
    exceptions: dict[Text, Text] = {}
    mapping: dict[Text, Text] = {}
    remember: bool = False


class Ticking(Body):
    run: int
    subject: Text
    agreed: bool = True


class Approval(Body):
    run: int
    when: Text = "now"


class Rejection(Body):
    # Null for a queued provision, which has no run yet.
    run: int | None
    reason: str


class Withdrawal(Body):
    pass


@blueprint.post("/provisions/<int:provision_id>/answer")
@operation(ProvisionStatus)
def answer(provision_id: int, body: Answering) -> Response:
    """Answer a question. `run` is the provision's as you last read it."""
    provision = get_provision(the_pool(), the_actor(), provision_id)
    if body.exceptions and body.check in provision.summary.questions:
        affected_numbers(the_pool(), provision, body.check, body.exceptions)
    given = Answer(body.choice, body.exceptions, body.mapping)
    answers.answer(the_pool(), the_actor(), provision_id, body.run, body.check, given, body.remember)
    return status_of(provision_id)


@blueprint.post("/provisions/<int:provision_id>/tick")
@operation(ProvisionStatus)
def tick(provision_id: int, body: Ticking) -> Response:
    """Agree to the `statistics` or the `reviews`, with a reviewer's personal token."""
    the_actor().require_reviewer()
    review.tick(the_pool(), the_actor(), provision_id, body.run, body.subject, body.agreed)
    return status_of(provision_id)


@blueprint.post("/provisions/<int:provision_id>/approve")
@operation(ProvisionStatus)
def approve(provision_id: int, body: Approval) -> Response:
    """Approve a provision that has both ticks. `when` is `now`, `tomorrow` or a moment."""
    the_actor().require_reviewer()
    review.approve(the_pool(), the_actor(), provision_id, body.run, _when(body.when))
    return status_of(provision_id)


@blueprint.post("/provisions/<int:provision_id>/reject")
@operation(ProvisionStatus)
def reject(provision_id: int, body: Rejection) -> Response:
    """Reject a provision. `run` is null while it is queued."""
    the_actor().require_reviewer()
    # No run has the number 0, so one that has been staged meanwhile is not rejected unseen.
    review.reject(the_pool(), the_actor(), provision_id, body.reason, body.run or 0)
    return status_of(provision_id)


@blueprint.post("/provisions/<int:provision_id>/withdraw")
@operation(ProvisionStatus)
def withdraw(provision_id: int, body: Withdrawal) -> Response:
    """Withdraw a provision that has not been published."""
    review.withdraw(the_pool(), the_actor(), provision_id)
    return status_of(provision_id)


def _when(text: str) -> review.When:
    match text:
        case "now" | "tomorrow":
            return text
    return moment(text, "Unless it is now or tomorrow, `when`")
