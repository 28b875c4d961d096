"""A person's own password and API tokens."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import tokens, users
from datapool.errors import PoolError
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, read
from datapool.web.sign_in import start_session

blueprint = Blueprint("account", __name__, url_prefix="/account")


class Revocation(msgspec.Struct):
    label: Text


@blueprint.get("")
def show(new_token: str | None = None) -> str:
    return render_template(
        "account.html",
        tokens=tokens.personal_tokens(the_pool(), the_actor()),
        new_token=new_token,
        shortest_password=users.MIN_PASSWORD_LENGTH,
    )


@blueprint.post("/password")
def change_password() -> ResponseReturnValue:
    current, new, repeated = (request.form.get(name, "") for name in ("current", "new", "repeated"))
    with flashing("Your password is changed, and you are signed out everywhere else."):
        if new != repeated:
            raise PoolError("The two new passwords differ. Type the same one twice.")
        start_session(users.change_password(the_pool(), the_actor(), current, new))
    return redirect(url_for(".show"), 303)


@blueprint.post("/tokens")
def add_token() -> str:
    """No redirect, which would have to carry the token in a cookie."""
    return show(tokens.add_token(the_pool(), the_actor(), user=the_actor().email))


@blueprint.post("/tokens/revoke")
def revoke_token() -> ResponseReturnValue:
    with flashing("The token is revoked."):
        tokens.revoke_token(the_pool(), the_actor(), read(Revocation, request.form).label)
    return redirect(url_for(".show"), 303)
