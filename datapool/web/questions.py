"""A provision's questions, and the form that answers one."""

import msgspec
from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from datapool.errors import Conflict, Forbidden, NotFound, PoolError
from datapool.phrases import phrase_of, say
from datapool.provisions import answers
from datapool.provisions.models import Provision
from datapool.provisions.queries import with_details
from datapool.provisions.review import require_current
from datapool.reports.questions import affected_numbers
from datapool.translations import translated
from datapool.validators.framework import CHECKS, Answer
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import MAX_TYPED_LENGTH, Text, TypedLines, read
from datapool.web.stages import has_report
from datapool.web.tabs import render_tab, the_provision

blueprint = Blueprint("questions", __name__, url_prefix="/provisions/<int:provision_id>/questions")


class Answering(msgspec.Struct):
    run: int
    check: Text
    choice: Text
    numbers: TypedLines = ""
    # For the excepted records, where there is more than one other choice.
    other_choice: Text | None = None
    remember: bool = False


@blueprint.get("")
def show(provision_id: int, problem: str | None = None) -> str:
    """The parameters `check` and `choice` preselect a choice, and do no more."""
    provision = with_details(the_provision(provision_id))
    if not has_report(provision):
        return render_tab("history", provision)
    return render_tab("questions", provision, problem=problem, longest_typed=MAX_TYPED_LENGTH)


@blueprint.post("")
def answer(provision_id: int) -> ResponseReturnValue:
    form, provision = read(Answering, request.form), the_provision(provision_id)
    try:
        require_current(provision, form.run)
        given = _answer_in(form, provision)
        answers.answer(the_pool(), the_actor(), provision_id, form.run, form.check, given, form.remember)
    except NotFound, Forbidden:
        raise
    except Conflict as error:
        flash(translated(phrase_of(error)), "danger")
    except PoolError as error:
        return show(provision_id, translated(phrase_of(error))), 422
    else:
        saved = say("Your answer is saved and remembered.") if form.remember else say("Your answer is saved.")
        flash(translated(saved), "success")
    # Without an anchor of its own, the page would inherit the form's and open on the answered question.
    return redirect(url_for("report.show", provision_id=provision_id, _anchor="content"), 303)


def _answer_in(form: Answering, provision: Provision) -> Answer:
    if form.check not in provision.summary.questions:
        raise Conflict(say("The provision does not ask this question now."))
    typed = [*request.form.getlist("except"), *form.numbers.splitlines()]
    numbers = affected_numbers(the_pool(), provision, form.check, typed)
    other = form.other_choice or next(one for one in CHECKS[form.check].choices if one != form.choice)
    if numbers and other == form.choice:
        raise PoolError(say("Give the excepted records another choice than the rest."))
    exceptions = dict.fromkeys(numbers, other)
    if "map" not in (form.choice, *exceptions.values()):
        return Answer(form.choice, exceptions)
    # Named by position, since the values themselves could outgrow a form.
    codes = {
        value: request.form.get(f"code-{position}", "").strip()
        for position, value in enumerate(provision.summary.to_map(form.check))
    }
    return Answer(form.choice, exceptions, {value: code for value, code in codes.items() if code})
