"""The check catalogue, where the operator also sets severities."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.provisions import preferences
from datapool.validators.framework import LEVELS
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text, read

blueprint = Blueprint("checks", __name__, url_prefix="/checks")


class Weighing(msgspec.Struct):
    check: Text
    severity: Text


@blueprint.get("")
def index() -> str:
    return render_template(
        "checks.html",
        levels=LEVELS,
        severities=preferences.severities(the_pool()),
        adjustable=preferences.ADJUSTABLE_SEVERITIES,
    )


@blueprint.post("")
def set_severity() -> ResponseReturnValue:
    form = read(Weighing, request.form)
    preferences.set_severity(the_pool(), the_actor(), form.check, form.severity)
    return redirect(url_for(".index", saved=form.check, _anchor=form.check), 303)
