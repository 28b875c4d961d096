"""Suppliers as companies: adding, changing and suspending them."""

import re

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import companies
from datapool.provisions import suspension
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import LongText, Noted, Text, read

blueprint = Blueprint("suppliers", __name__)


class CompanyForm(msgspec.Struct):
    code: Text = ""
    name: Text = ""
    glns: LongText = ""
    contacts: LongText = ""
    two_people: bool = False
    supersede: bool = False


@blueprint.get("/suppliers")
def index() -> str:
    the_actor().require_operator()
    suppliers = companies.list_suppliers(the_pool(), the_actor())
    return render_template("operating/suppliers.html", suppliers=suppliers)


@blueprint.get("/settings")
def own_settings() -> ResponseReturnValue:
    """The operator has no supplier of their own, and picks one from the list."""
    the_actor().require_uploader()
    if the_actor().is_operator:
        return redirect(url_for(".index"))
    first_tab = ".show" if the_actor().may_administer else "settings.show"
    return redirect(url_for(first_tab, code=companies.list_suppliers(the_pool(), the_actor())[0].code))


@blueprint.get("/suppliers/new")
def new() -> str:
    the_actor().require_operator()
    return render_template("operating/new_supplier.html")


@blueprint.post("/suppliers/new")
def add() -> ResponseReturnValue:
    form = read(CompanyForm, request.form)
    with flashing("The supplier is added. Invite its administrator, who can do the rest."):
        added = companies.add_supplier(
            the_pool(), the_actor(), form.code.strip(), form.name, _items(form.glns), _items(form.contacts)
        )
        return redirect(url_for("people.of_supplier", code=added.code), 303)
    return new(), 422


@blueprint.get("/suppliers/<code>/company")
def show(code: str) -> str:
    the_actor().require_administrator()
    supplier = companies.get_supplier(the_pool(), the_actor(), code)
    return render_template("suppliers/company.html", supplier=supplier)


@blueprint.post("/suppliers/<code>/company")
def change(code: str) -> ResponseReturnValue:
    form = read(CompanyForm, request.form)
    with flashing("The company's settings are saved."):
        companies.change_supplier(
            the_pool(),
            the_actor(),
            code,
            name=form.name if "name" in request.form else None,
            glns=_items(form.glns) if "glns" in request.form else None,
            contacts=_items(form.contacts),
            two_people=form.two_people,
            supersede=form.supersede,
        )
        return _back(code)
    return show(code), 422


@blueprint.post("/suppliers/<code>/suspend")
def suspend(code: str) -> ResponseReturnValue:
    suspension.suspend(the_pool(), the_actor(), code, read(Noted, request.form).note)
    return _back(code)


@blueprint.post("/suppliers/<code>/resume")
def resume(code: str) -> ResponseReturnValue:
    with flashing("The supplier is resumed, and its lane moves again."):
        suspension.resume(the_pool(), the_actor(), code)
    return _back(code)


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _back(code: str) -> ResponseReturnValue:
    return redirect(url_for(".show", code=code), 303)
