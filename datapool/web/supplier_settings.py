"""A supplier's settings: remembered choices, thresholds, automatic publishing and its channels."""

from typing import Literal

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import get_supplier
from datapool.addresses import MAX_REPORT_ADDRESSES
from datapool.errors import PoolError
from datapool.formats.parameters import Parameters
from datapool.provisions import answers, preferences
from datapool.validators.framework import Thresholds
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import LongText, Text, read

blueprint = Blueprint("settings", __name__, url_prefix="/suppliers/<code>/settings")


class Forgetting(msgspec.Struct):
    check: Text


class Switch(msgspec.Struct):
    allowed: bool


class ChannelForm(msgspec.Struct):
    channel: Text
    automatic: bool = False
    error_threshold: float | None = None
    addresses: LongText = ""
    language: Literal["en", "nl"] | None = None


@blueprint.before_request
def _admit() -> None:
    the_actor().require_uploader()


@blueprint.get("")
def show(code: str) -> str:
    supplier = get_supplier(the_pool(), the_actor(), code)
    return render_template(
        "settings.html",
        supplier=supplier,
        remembered=answers.remembered_choices(the_pool(), the_actor(), code),
        thresholds=preferences.thresholds_of(supplier),
        usual=Thresholds(),
        channels=_channels(code),
        most_addresses=MAX_REPORT_ADDRESSES,
    )


@blueprint.post("/forget")
def forget(code: str) -> ResponseReturnValue:
    with flashing("The pool will ask this question again."):
        answers.forget(the_pool(), the_actor(), code, read(Forgetting, request.form).check)
    return _back(code)


@blueprint.post("/thresholds")
def thresholds(code: str) -> ResponseReturnValue:
    given = {name: request.form[name] for name in Thresholds.__struct_fields__ if name in request.form}
    with flashing("The thresholds are saved."):
        preferences.set_thresholds(the_pool(), the_actor(), code, **given)
    return _back(code)


@blueprint.post("/automatic")
def automatic(code: str) -> ResponseReturnValue:
    allowed = read(Switch, request.form).allowed
    with flashing("Automatic publishing is on." if allowed else "Automatic publishing is off."):
        preferences.allow_automatic_publishing(the_pool(), the_actor(), code, allowed)
    return _back(code)


@blueprint.post("/channel")
def channel(code: str) -> ResponseReturnValue:
    the_actor().require_reviewer()
    form = read(ChannelForm, request.form)
    parameters = msgspec.structs.replace(
        _channels(code).get(form.channel, Parameters()),
        publish_automatically=form.automatic,
        error_threshold=form.error_threshold,
        report_addresses=form.addresses.replace(",", " ").replace(";", " ").split(),
        report_language=form.language,
    )
    try:
        if form.automatic and form.error_threshold is None:
            raise PoolError("Publishing automatically needs an error threshold. Use 0 to allow no errors.")
        preferences.set_channel(the_pool(), the_actor(), code, form.channel, parameters)
    except PoolError as error:
        flash(str(error), "danger")
        return show(code), 422
    flash("The channel is saved.", "success")
    return _back(code)


def _channels(code: str) -> dict[str, Parameters]:
    found = preferences.channels(the_pool(), the_actor(), code)
    return {one.name: preferences.parameters_of(one) for one in found}


def _back(code: str) -> ResponseReturnValue:
    return redirect(url_for(".show", code=code), 303)
