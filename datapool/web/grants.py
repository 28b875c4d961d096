"""Which consumers see a supplier's records, and which of them its restricted values."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import get_supplier
from datapool.consumers import grants
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import read

blueprint = Blueprint("grants", __name__, url_prefix="/suppliers/<code>/access")


class Visibility(msgspec.Struct):
    named_only: bool


class GrantForm(msgspec.Struct):
    consumer: int
    named: bool = True
    prices: bool = False
    extra: bool = False


@blueprint.before_request
def _admit() -> None:
    the_actor().require_administrator()
    get_supplier(the_pool(), the_actor(), (request.view_args or {})["code"])


@blueprint.get("")
def show(code: str) -> str:
    return render_template(
        "suppliers/access.html",
        supplier=get_supplier(the_pool(), the_actor(), code),
        standings=grants.standings(the_pool(), the_actor(), code),
    )


@blueprint.post("/visibility")
def set_visibility(code: str) -> ResponseReturnValue:
    named_only = read(Visibility, request.form).named_only
    with flashing(f"{'Only named' if named_only else 'All'} consumers see the records."):
        grants.set_visibility(the_pool(), the_actor(), code, named_only)
    return redirect(url_for(".show", code=code), 303)


@blueprint.post("/grant")
def set_grant(code: str) -> ResponseReturnValue:
    form = read(GrantForm, request.form)
    with flashing("The consumer's access is saved." if form.named else "The consumer is no longer named."):
        grants.set_grant(
            the_pool(),
            the_actor(),
            code,
            form.consumer,
            named=form.named,
            prices=form.prices,
            extra=form.extra,
        )
    return redirect(url_for(".show", code=code), 303)
