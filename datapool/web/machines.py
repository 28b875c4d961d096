"""The tokens and SSH keys with which a supplier's machines deliver."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import ssh_keys, tokens
from datapool.accounts.companies import get_supplier
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Noted, Text, read

blueprint = Blueprint("machines", __name__, url_prefix="/suppliers/<code>")


class Removal(msgspec.Struct):
    fingerprint: Text


@blueprint.before_request
def _admit() -> None:
    the_actor().require_administrator()


@blueprint.get("/machines")
def show(code: str, new_token: str | None = None) -> str:
    supplier = get_supplier(the_pool(), the_actor(), code)
    return render_template(
        "suppliers/machines.html",
        supplier=supplier,
        tokens=tokens.company_tokens(the_pool(), the_actor(), supplier),
        keys=ssh_keys.list_ssh_keys(the_pool(), the_actor(), code),
        new_token=new_token,
    )


@blueprint.post("/machines")
def add_token(code: str) -> str:
    return show(
        code, tokens.add_token(the_pool(), the_actor(), supplier=code, note=read(Noted, request.form).note)
    )


@blueprint.post("/keys")
def add_key(code: str) -> ResponseReturnValue:
    with flashing("The key is added."):
        ssh_keys.add_ssh_key(the_pool(), the_actor(), code, request.form.get("key", ""))
    return redirect(url_for(".show", code=code), 303)


@blueprint.post("/keys/remove")
def remove_key(code: str) -> ResponseReturnValue:
    with flashing("The key is removed."):
        ssh_keys.remove_ssh_key(the_pool(), the_actor(), code, read(Removal, request.form).fingerprint)
    return redirect(url_for(".show", code=code), 303)
