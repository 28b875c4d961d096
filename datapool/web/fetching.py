"""The page on which a channel is set to fetch its file by a schedule."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.outbound.remotes import FETCH_SCHEMES
from datapool.outbound.schedules import ScheduleForm
from datapool.provisions import fetching
from datapool.web.channels.addresses import CHANNEL, the_setup
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import read

blueprint = Blueprint("fetching", __name__, url_prefix=f"{CHANNEL}/fetching")


@blueprint.get("")
def show(code: str, name: str) -> str:
    return render_template(
        "suppliers/fetching.html",
        scheduled=fetching.get_import(the_pool(), the_actor(), code, name),
        setup=the_setup(code, name),
        tab="fetching",
        schemes=FETCH_SCHEMES,
    )


@blueprint.post("")
def save(code: str, name: str) -> ResponseReturnValue:
    with flashing():
        fetching.save_import(the_pool(), the_actor(), code, name, read(ScheduleForm, request.form))
        flash("The schedule is saved. Try it with Fetch now.", "success")
        return _back(code, name)
    return show(code, name), 422


@blueprint.post("/run")
def run(code: str, name: str) -> ResponseReturnValue:
    with flashing():
        fetching.fetch_now(the_pool(), the_actor(), code, name, "even_unchanged" in request.form)
    return _back(code, name)


@blueprint.post("/remove")
def remove(code: str, name: str) -> ResponseReturnValue:
    with flashing("The schedule is removed, with its password and key."):
        fetching.remove_import(the_pool(), the_actor(), code, name)
    return _back(code, name)


def _back(code: str, name: str) -> ResponseReturnValue:
    return redirect(url_for(".show", code=code, name=name), 303)
