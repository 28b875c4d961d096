"""A person's own password and API tokens."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import tokens, users
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Noted, Text, next_page, read
from datapool.web.passwords import typed_twice
from datapool.web.sign_in import password_attempt, start_session

blueprint = Blueprint("account", __name__, url_prefix="/account")


class Revocation(msgspec.Struct):
    label: Text


@blueprint.get("")
def show(new_token: str | None = None) -> str:
    return render_template(
        "account.html", tokens=tokens.personal_tokens(the_pool(), the_actor()), new_token=new_token
    )


@blueprint.post("/password")
def change_password() -> ResponseReturnValue:
    attempt = password_attempt(the_actor().name)
    with flashing("Your password is changed, and you are signed out everywhere else."):
        current = request.form.get("current", "")
        start_session(users.change_password(the_pool(), the_actor(), current, typed_twice(), attempt))
    return redirect(url_for(".show"), 303)


@blueprint.post("/tokens")
def add_token() -> str:
    """No redirect, which would have to carry the token in a cookie."""
    note = read(Noted, request.form).note
    return show(tokens.add_token(the_pool(), the_actor(), user=the_actor().email, note=note))


@blueprint.post("/tokens/revoke")
def revoke_token() -> ResponseReturnValue:
    with flashing("The token is revoked."):
        tokens.revoke_token(the_pool(), the_actor(), read(Revocation, request.form).label)
    return redirect(next_page(url_for(".show")), 303)
