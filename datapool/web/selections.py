"""The pages of saved selections and their schedules."""

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.exports import log, saved
from datapool.exports.downloads import Download
from datapool.outbound.remotes import PUT_SCHEMES
from datapool.outbound.schedules import ScheduleForm
from datapool.web import exports
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, read

blueprint = Blueprint("selections", __name__, url_prefix="/selections")


class Named(msgspec.Struct):
    name: Text = ""


class Sending(ScheduleForm, kw_only=True):
    changes: bool = False


@blueprint.post("")
def add() -> ResponseReturnValue:
    with flashing():
        name = read(Named, request.form).name
        added = saved.add_selection(the_pool(), the_actor(), name, exports.selection_in_form())
        return _back(added.id, "The selection is saved.")
    return exports.index(), 422


@blueprint.get("/<int:selection_id>")
def show(selection_id: int) -> str:
    return render_template(
        "exports/selection.html",
        saved=saved.get_selection(the_pool(), the_actor(), selection_id),
        exports=log.list_exports(the_pool(), the_actor(), selection_id),
        schemes=PUT_SCHEMES,
        **exports.form_context(),
    )


@blueprint.post("/<int:selection_id>")
def change(selection_id: int) -> ResponseReturnValue:
    with flashing():
        name = read(Named, request.form).name
        saved.change_selection(the_pool(), the_actor(), selection_id, name, exports.selection_in_form())
        return _back(selection_id, "The selection is saved.")
    return show(selection_id), 422


@blueprint.get("/<int:selection_id>/export")
def download(selection_id: int) -> ResponseReturnValue:
    found = saved.get_selection(the_pool(), the_actor(), selection_id)
    with flashing():
        return exports.as_response(Download(the_pool(), the_actor(), found.selection, found))
    return show(selection_id), 422


@blueprint.post("/<int:selection_id>/delete")
def delete(selection_id: int) -> ResponseReturnValue:
    saved.delete_selection(the_pool(), the_actor(), selection_id)
    flash("The selection is deleted.", "success")
    return redirect(url_for("exports.index"), 303)


@blueprint.post("/<int:selection_id>/schedule")
def schedule(selection_id: int) -> ResponseReturnValue:
    with flashing():
        form = read(Sending, request.form)
        saved.save_schedule(the_pool(), the_actor(), selection_id, form, form.changes)
        return _back(selection_id, "The schedule is saved. Try it with Send now.")
    return show(selection_id), 422


@blueprint.post("/<int:selection_id>/schedule/run")
def run(selection_id: int) -> ResponseReturnValue:
    with flashing():
        saved.send_now(the_pool(), the_actor(), selection_id, "everything" in request.form)
    return _back(selection_id)


@blueprint.post("/<int:selection_id>/schedule/remove")
def unschedule(selection_id: int) -> ResponseReturnValue:
    with flashing("The schedule is removed, with its password and key."):
        saved.remove_schedule(the_pool(), the_actor(), selection_id)
    return _back(selection_id)


def _back(selection_id: int, message: str = "") -> ResponseReturnValue:
    if message:
        flash(message, "success")
    return redirect(url_for(".show", selection_id=selection_id), 303)
