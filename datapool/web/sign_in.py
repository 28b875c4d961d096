"""Signing in and out. Every page needs a signed-in person, unless it is listed here or in `links`."""

import secrets
from dataclasses import dataclass

from flask import Blueprint, Flask, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user
from werkzeug.exceptions import TooManyRequests, Unauthorized

from datapool.accounts import attempts, first_operator, users
from datapool.accounts.models import User
from datapool.errors import Suspended
from datapool.web import links
from datapool.web.context import client_address, in_api, the_actor, the_pool, wants_json
from datapool.web.parameters import next_page

blueprint = Blueprint("sign_in", __name__)

_WITHOUT_SESSION = ("static", "bootstrap.static", "health.check", "metrics.show")
_FOR_STRANGERS = (
    *("sign_in.form", "sign_in.attempt", "passwords.forgotten", "passwords.ask"),
    *("passwords.form", "passwords.choose", "passwords.set_up", "passwords.claim"),
    "api_docs.page",
)


@dataclass
class SignedIn(UserMixin):  # type: ignore[misc]
    user: User
    # Tells this session from the person's others.
    mark: str

    def get_id(self) -> str:
        return f"{self.user.session_key} {self.mark}"


def install(app: Flask) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_signed_in)
    app.before_request(_identify)


def start_session(user: User) -> None:
    session.clear()
    login_user(SignedIn(user, secrets.token_hex(8)))


def password_attempt(email: str) -> attempts.SignIn:
    counted = attempts.SignIn(the_pool(), f"user {email.strip().lower()}", client_address())
    if counted.is_barred():
        raise TooManyRequests("There were too many wrong passwords. Wait five minutes, then try again.")
    return counted


def _signed_in(session_id: str) -> SignedIn | None:
    key, _, mark = session_id.partition(" ")
    user = users.user_by_session_key(the_pool(), key)
    return SignedIn(user, mark) if user and mark not in user.ended_sessions else None


def _identify() -> ResponseReturnValue | None:
    if in_api() or request.endpoint in _WITHOUT_SESSION:
        return None
    signed_in = users.actor_of(current_user.user) if current_user.is_authenticated else None
    if actor := links.holder(signed_in) or signed_in:
        g.actor = actor
    elif request.endpoint and request.endpoint not in _FOR_STRANGERS:
        if wants_json():
            raise Unauthorized("You are no longer signed in. Reload the page to sign in again.")
        wanted = request.full_path.rstrip("?") if request.method == "GET" and request.path != "/" else None
        return redirect(url_for("sign_in.form", next=wanted))
    return None


@blueprint.get("/")
def start() -> ResponseReturnValue:
    return redirect(url_for("provisions.index" if the_actor().may_upload else "catalogue.search"))


@blueprint.get("/sign-in")
def form() -> ResponseReturnValue:
    if "actor" in g:
        return redirect(next_page(url_for(".start")))
    return _form()


@blueprint.post("/sign-in")
def attempt() -> ResponseReturnValue:
    email = request.form.get("email", "")
    counted = password_attempt(email)
    try:
        user = users.sign_in(the_pool(), email, request.form.get("password", ""))
    except Suspended as refusal:
        return _form(str(refusal)), 403
    if not user:
        counted.failed()
        return _form("The e-mail address or the password is not right."), 422
    start_session(user)
    return redirect(next_page(url_for(".start")), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    if current_user.is_authenticated:
        users.end_session(the_pool(), current_user.user.id, current_user.mark)
    session.clear()
    return redirect(url_for(".form"), 303)


def _form(refusal: str | None = None) -> str:
    return render_template("sign_in.html", refusal=refusal, unclaimed=first_operator.is_needed(the_pool()))
