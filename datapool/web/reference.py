"""The operator's page of reference data."""

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.provisions.reference_data import add_reference, remove_reference
from datapool.reference import Reference
from datapool.web import uploads
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, read

blueprint = Blueprint("reference", __name__)


class Adding(msgspec.Struct):
    release: Text | None = None


class Removing(msgspec.Struct):
    name: Text


@blueprint.get("/reference")
def index() -> str:
    the_actor().require_operator()
    labels = Reference(the_pool().store).labels
    return render_template("operating/reference.html", labels=labels, limit=uploads.limit())


@blueprint.post("/reference")
def receive() -> ResponseReturnValue:
    upload, name = uploads.received()
    with flashing():
        label = add_reference(the_pool(), the_actor(), upload.file, name, read(Adding, request.form).release)
        flash(f"Added {label.title}. Provisions are checked against it from now on.", "success")
    return redirect(url_for(".index"), 303)


@blueprint.post("/reference/remove")
def remove() -> ResponseReturnValue:
    label = remove_reference(the_pool(), the_actor(), read(Removing, request.form).name)
    flash(f"Removed {label.title}.", "success")
    return redirect(url_for(".index"), 303)
