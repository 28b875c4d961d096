"""The plan editor. Its form carries the whole draft, so nothing is stored until it is saved.

A request says which part its inputs belong to (`shown`), and its address says which part to show next.
"""

from copy import deepcopy

import msgspec
from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from datapool.channels import plan_file, versions
from datapool.channels.drafts import Draft, require_well_formed
from datapool.channels.setups import Setup
from datapool.errors import Forbidden, NotFound, PoolError
from datapool.web import uploads
from datapool.web.channels import choices, proposals
from datapool.web.channels.actions import act
from datapool.web.channels.addresses import CHANNEL, channel_url, the_setup
from datapool.web.channels.edits import take_in
from datapool.web.channels.previews import previewed
from datapool.web.channels.view import View, Where
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Noted, read

blueprint = Blueprint("editor", __name__, url_prefix=CHANNEL)

# A draft and its inputs, percent-encoded.
MAX_FORM_BYTES = 6 * plan_file.MAX_PLAN_BYTES
SAVES = ("save", "save new key")


class Opening(msgspec.Struct):
    version: int | None = None


def admit() -> None:
    """Runs before a byte of the body is read."""
    if request.endpoint in ("editor.change", "editor.preview"):
        the_actor().require_uploader()
        request.max_content_length = request.max_form_memory_size = MAX_FORM_BYTES


@blueprint.get("")
def show(code: str, name: str) -> str:
    setup, number = the_setup(code, name), read(Opening, request.args).version
    opened = versions.get_version(the_pool(), setup, number) if number else setup
    return _page(View(setup, Draft(deepcopy(opened.transfer_plan), setup.number), read(Where, request.args)))


@blueprint.post("")
def change(code: str, name: str) -> ResponseReturnValue:
    view, action = _posted(the_setup(code, name)), request.form.get("do", "")
    sound = view.copy()
    try:
        _take_in(view)
        sound = view.copy()
        if action and action not in SAVES:
            act(view, action)
            require_well_formed(view.transfer_plan)
    except PoolError as error:
        return _page(sound, trouble=str(error))
    if action in SAVES:
        return _save(view, action)
    return _page(View(view.setup, view.draft, view.where if action else read(Where, request.args)))


@blueprint.post("/preview")
def preview(code: str, name: str) -> str:
    view = _posted(the_setup(code, name))
    try:
        _take_in(view)
        if view.where.tab == "suggestions":
            proposals.accept(view, request.form)
        shown, trouble = previewed(view), None
    except PoolError as error:
        shown, trouble = None, str(error)
    return render_template("channels/preview.html", preview=shown, trouble=trouble)


@blueprint.post("/import")
def take_file(code: str, name: str) -> ResponseReturnValue:
    setup, (upload, _) = the_setup(code, name), uploads.received()
    with flashing():
        upload.file.seek(0)
        imported = plan_file.parsed(upload.file)
        versions.require_same_kind(setup, imported)
        require_well_formed(imported)
        return _page(View(setup, Draft(imported, setup.number), Where()))
    return redirect(channel_url("channels.versions"), 303)


def _posted(setup: Setup) -> View:
    draft = _decoded("draft", Draft)
    require_well_formed(draft.transfer_plan)
    return View(setup, draft, _decoded("shown", Where))


def _decoded[T](field: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.form.get(field, ""), type=kind)
    except msgspec.DecodeError as error:
        raise BadRequest(f"The field {field} is not valid. {error}.") from None


def _take_in(view: View) -> None:
    # For those who may only look, the inputs are disabled and so not sent.
    if the_actor().may_review:
        take_in(view, request.form)
        require_well_formed(view.transfer_plan)


def _save(view: View, action: str) -> ResponseReturnValue:
    the_actor().require_reviewer()
    setup, note = view.setup, read(Noted, request.form).note
    named = setup.supplier.code, setup.channel.name
    try:
        note = proposals.settle(view, request.form) or note
        number = versions.save(the_pool(), the_actor(), *named, view.draft, note, action == "save new key")
    except NotFound, Forbidden:
        raise
    except PoolError as error:
        return _page(View(the_setup(*named), view.draft, view.where), refusal=error), 422
    said = f"Version {number} is in force." if number > setup.number else "The plan is unchanged."
    if the_setup(*named).awaits_first_delivery:
        said += " Deliver the sample to get its report. Nothing is published until that is approved."
    flash(said, "success")
    return redirect(channel_url(".show", **msgspec.to_builtins(view.where)), 303)


def _page(view: View, trouble: str | None = None, refusal: PoolError | None = None) -> str:
    return render_template(
        "channels/editor.html",
        view=view,
        setup=view.setup,
        tab=view.where.tab,
        address=channel_url(".show", **msgspec.to_builtins(view.where)),
        carried={
            "draft": msgspec.json.encode(view.draft).decode(),
            "shown": msgspec.json.encode(view.where).decode(),
        },
        trouble=trouble,
        refusal=refusal,
        key_changes=isinstance(refusal, versions.KeyChanges),
        newer=refusal.number if isinstance(refusal, versions.Overtaken) else None,
        choices=choices,
        file=proposals.about_the_file(view, request.form),
    )
