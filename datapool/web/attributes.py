"""A supplier's own attributes."""

from typing import Any

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import get_supplier
from datapool.errors import Forbidden, NotFound, PoolError
from datapool.provisions import attribute_changes as changes
from datapool.provisions.attributes import attributes_by_code
from datapool.provisions.models import Provision
from datapool.records.attributes import Attribute, AttributeType
from datapool.reports.labels import TYPES, captioned
from datapool.scripts import FUNCTIONS
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import LongText, Text, read

blueprint = Blueprint("attributes", __name__, url_prefix="/suppliers/<code>/attributes")


class AttributeForm(msgspec.Struct):
    name: Text = ""
    type: AttributeType = "text"
    caption: Text = ""
    per_language: bool = False
    rule: LongText | None = None
    force: bool = False


@blueprint.app_template_filter("captioned")
def _captioned(held: dict[str, Any], supplier: str) -> dict[str, Any]:
    return captioned(held, attributes_by_code(the_pool(), supplier))


@blueprint.get("")
def index(code: str) -> str:
    return _render("index", code, attributes=changes.list_attributes(the_pool(), the_actor(), code))


@blueprint.post("")
def add(code: str) -> ResponseReturnValue:
    return _save(code, None)


@blueprint.post("/calculate-again")
def calculate(code: str) -> ResponseReturnValue:
    with flashing():
        return _done(
            code, "Every rule is worked out again.", changes.recalculate(the_pool(), the_actor(), code)
        )
    return redirect(url_for(".index", code=code), 303)


@blueprint.get("/<name>")
def show(code: str, name: str, must_confirm: bool = False) -> str:
    attribute = changes.find_attribute(changes.list_attributes(the_pool(), the_actor(), code), name)
    uses = changes.uses_of(the_pool(), the_actor(), code, name)
    return _render("attribute", code, attribute=attribute, uses=uses, must_confirm=must_confirm)


@blueprint.post("/<name>")
def change(code: str, name: str) -> ResponseReturnValue:
    return _save(code, name)


@blueprint.post("/<name>/delete")
def delete(code: str, name: str) -> ResponseReturnValue:
    force = read(AttributeForm, request.form).force
    with flashing():
        provision = changes.delete_attribute(the_pool(), the_actor(), code, name, force)
        return _done(code, f"The attribute {name} is deleted.", provision)
    return redirect(url_for(".show", code=code, name=name), 303)


def _save(code: str, name: str | None) -> ResponseReturnValue:
    form = read(AttributeForm, request.form)
    attribute = Attribute(name or form.name, form.type, form.caption, form.per_language, form.rule)
    try:
        provision = changes.save_attribute(the_pool(), the_actor(), code, attribute, not name, form.force)
    except NotFound, Forbidden:
        raise
    except changes.InUse:
        return show(code, attribute.name, must_confirm=True), 409
    except PoolError as error:
        flash(str(error), "danger")
        return show(code, name) if name else index(code), 422
    return _done(code, f"The attribute {attribute.name} is saved.", provision)


def _done(code: str, message: str, provision: Provision | None) -> ResponseReturnValue:
    if not provision:
        flash(message, "success")
        return redirect(url_for(".index", code=code), 303)
    flash(f"{message} Your published products change when you approve this provision.", "success")
    return redirect(url_for("report.show", provision_id=provision.id), 303)


def _render(page: str, code: str, **content: Any) -> str:
    supplier = get_supplier(the_pool(), the_actor(), code)
    return render_template(
        f"attributes/{page}.html", supplier=supplier, types=TYPES, functions=FUNCTIONS.values(), **content
    )
