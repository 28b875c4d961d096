"""The pages for those who cannot sign in yet: a forgotten password, an invitation, and a new pool."""

import time

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests

from datapool.accounts import attempts, first_operator, password_links
from datapool.accounts.models import User
from datapool.errors import PoolError
from datapool.reports import invitations
from datapool.web.context import client_address, the_pool
from datapool.web.errors import flashing
from datapool.web.sign_in import start_session

blueprint = Blueprint("passwords", __name__)

# Longer than recording a mail takes, so that the time of the answer gives no account away.
RESET_SECONDS = 0.3


def typed_twice() -> str:
    if request.form.get("new") != request.form.get("repeated"):
        raise PoolError("The two new passwords differ. Type the same one twice.")
    return request.form.get("new", "")


@blueprint.get("/forgot-password")
def forgotten() -> str:
    return render_template("passwords/forgotten.html", asked="asked" in request.args)


@blueprint.post("/forgot-password")
def ask() -> ResponseReturnValue:
    if not attempts.resets_from(client_address()).spend(the_pool()):
        raise TooManyRequests("Too many links were asked for from here. Try again in a quarter of an hour.")
    answer_at = time.monotonic() + RESET_SECONDS
    with flashing():
        invitations.request_reset(the_pool(), request.form.get("email", ""))
        time.sleep(max(0, answer_at - time.monotonic()))
        return redirect(url_for(".forgotten", asked=1), 303)
    return forgotten(), 422


@blueprint.get("/password")
def form() -> str:
    return render_template("passwords/choose.html", user=password_links.holder(the_pool(), _link()))


@blueprint.post("/password")
def choose() -> ResponseReturnValue:
    with flashing():
        user = password_links.choose_password(the_pool(), _link(), typed_twice())
        return _welcome(user, "Your password is set, and you are signed in.", "sign_in.start")
    return form(), 422


@blueprint.get("/set-up")
def set_up() -> str:
    first_operator.require_link(the_pool(), _link())
    return render_template("passwords/set_up.html")


@blueprint.post("/set-up")
def claim() -> ResponseReturnValue:
    with flashing():
        user = first_operator.claim(the_pool(), _link(), request.form.get("email", ""), typed_twice())
        return _welcome(user, "You are this pool's operator.", "suppliers.index")
    return set_up(), 422


def _link() -> str:
    return request.args.get("link", "")


def _welcome(user: User, message: str, endpoint: str) -> ResponseReturnValue:
    start_session(user)
    flash(message, "success")
    return redirect(url_for(endpoint), 303)
