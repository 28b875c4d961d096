"""The forms on a provision's page. Each returns to the tab that it was on."""

from contextlib import suppress
from typing import Literal

import msgspec
from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from datapool.errors import PoolError
from datapool.phrases import say
from datapool.provisions import intake, review
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, moment, next_page, read
from datapool.web.tabs import the_provision

blueprint = Blueprint("decisions", __name__, url_prefix="/provisions/<int:provision_id>")


class Ticking(msgspec.Struct):
    run: int
    subject: Text
    agreed: bool = True


class Approval(msgspec.Struct):
    run: int
    when: Literal["now", "tomorrow", "moment"]
    moment: Text = ""


class Rejection(msgspec.Struct):
    # A queued provision has no run yet.
    run: int | None = None
    reason: str = ""


@blueprint.before_request
def _speak_its_language() -> None:
    # Whether this person may act is for each action to say.
    with suppress(PoolError):
        the_provision((request.view_args or {})["provision_id"])


@blueprint.post("/tick")
def tick(provision_id: int) -> ResponseReturnValue:
    form = read(Ticking, request.form)
    with flashing():
        review.tick(the_pool(), the_actor(), provision_id, form.run, form.subject, form.agreed)
        return _back(provision_id, "#decision")
    return _back(provision_id)


@blueprint.post("/approve")
def approve(provision_id: int) -> ResponseReturnValue:
    form = read(Approval, request.form)
    with flashing():
        when = moment(form.moment, say("The moment of publishing")) if form.when == "moment" else form.when
        review.approve(the_pool(), the_actor(), provision_id, form.run, when)
    return _back(provision_id)


@blueprint.post("/reject")
def reject(provision_id: int) -> ResponseReturnValue:
    form = read(Rejection, request.form)
    with flashing():
        # Browsers count a line break as one character, and send it as two.
        review.reject(the_pool(), the_actor(), provision_id, form.reason.replace("\r\n", "\n"), form.run)
    return _back(provision_id)


@blueprint.post("/withdraw")
def withdraw(provision_id: int) -> ResponseReturnValue:
    with flashing():
        review.withdraw(the_pool(), the_actor(), provision_id)
    return _back(provision_id)


@blueprint.post("/restore")
def restore(provision_id: int) -> ResponseReturnValue:
    with flashing():
        provision_id = intake.restore(the_pool(), the_actor(), provision_id).id
    return redirect(url_for("report.show", provision_id=provision_id), 303)


def _back(provision_id: int, anchor: str = "") -> ResponseReturnValue:
    return redirect(next_page(url_for("report.show", provision_id=provision_id)) + anchor, 303)
