"""The people of a supplier, the operators, and what can be done with any one person."""

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import people
from datapool.accounts.actors import Role
from datapool.accounts.companies import get_supplier
from datapool.reports import invitations
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, next_page, read

blueprint = Blueprint("people", __name__)


class Person(msgspec.Struct):
    email: Text


class PersonInRole(Person):
    role: Role


@blueprint.before_request
def _admit() -> None:
    the_actor().require_administrator()


@blueprint.get("/suppliers/<code>/people")
def of_supplier(code: str) -> str:
    return render_template(
        "suppliers/people.html",
        supplier=get_supplier(the_pool(), the_actor(), code),
        people=people.list_people(the_pool(), the_actor(), supplier=code),
    )


@blueprint.post("/suppliers/<code>/people")
def invite_to_supplier(code: str) -> ResponseReturnValue:
    invite(read(PersonInRole, request.form).role, supplier=code)
    return redirect(url_for(".of_supplier", code=code), 303)


@blueprint.get("/operators")
def operators() -> str:
    return render_template("operating/operators.html", people=people.list_people(the_pool(), the_actor()))


@blueprint.post("/operators")
def invite_operator() -> ResponseReturnValue:
    invite("operator")
    return redirect(url_for(".operators"), 303)


@blueprint.post("/people/role")
def change_role() -> ResponseReturnValue:
    form = read(PersonInRole, request.form)
    with flashing(f"{form.email} is now {form.role}."):
        people.change_role(the_pool(), the_actor(), form.email, form.role)
        if form.email == the_actor().email:
            return redirect(url_for("account.show"), 303)
    return _back()


@blueprint.post("/people/link")
def send_link() -> ResponseReturnValue:
    with flashing():
        _tell(invitations.send_link(the_pool(), the_actor(), read(Person, request.form).email))
    return _back()


@blueprint.post("/people/remove")
def remove() -> ResponseReturnValue:
    email = read(Person, request.form).email
    with flashing(f"{email} is removed."):
        people.remove_user(the_pool(), the_actor(), email)
    return _back()


def invite(role: Role, supplier: str | None = None, consumer: str | None = None) -> None:
    email = read(Person, request.form).email
    with flashing():
        _tell(invitations.invite(the_pool(), the_actor(), email, role, supplier, consumer))


def _tell(news: str) -> None:
    flash(news, "success" if the_pool().settings.smtp_url else "warning")


def _back() -> ResponseReturnValue:
    return redirect(next_page(url_for("sign_in.start")), 303)
