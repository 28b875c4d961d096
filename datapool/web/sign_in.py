"""Signing in and out. Every page needs a signed-in person, unless it is listed here or in `links`."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Flask, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user
from werkzeug.exceptions import Unauthorized

from datapool.accounts import users
from datapool.accounts.models import User
from datapool.pool import Pool
from datapool.web import links
from datapool.web.context import in_api, the_actor, the_pool, wants_json
from datapool.web.parameters import next_page

blueprint = Blueprint("sign_in", __name__)

# Only failed attempts count, each against the network address that it came from.
FAILURES_FOR_ONE_ACCOUNT = "10 per 5 minutes"
FAILURES_FOR_ALL_ACCOUNTS = "60 per minute"

_WITHOUT_SESSION = ("static", "bootstrap.static", "health.check")
_FOR_STRANGERS = ("sign_in.form", "sign_in.attempt")


@dataclass
class SignedIn(UserMixin):  # type: ignore[misc]
    user: User

    def get_id(self) -> str:
        return self.user.session_key


def install(app: Flask, pool: Pool) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_signed_in)
    app.before_request(_identify)

    connection: dict[str, Any] = {"connection_pool": pool.redis.connection_pool}
    limiter = Limiter(
        get_remote_address,
        app=app,
        storage_uri="redis://",
        storage_options=connection,
        in_memory_fallback_enabled=True,
    )
    for limit, key in (
        (FAILURES_FOR_ONE_ACCOUNT, _address_and_account),
        (FAILURES_FOR_ALL_ACCOUNTS, get_remote_address),
    ):
        limiter.limit(
            limit,
            key_func=key,
            methods=["POST"],
            deduct_when=lambda response: response.status_code == 422,
            error_message="There were too many wrong passwords. Wait five minutes, then try again.",
        )(blueprint)


def start_session(user: User) -> None:
    session.clear()
    login_user(SignedIn(user))


def _signed_in(session_key: str) -> SignedIn | None:
    user = users.user_by_session_key(the_pool(), session_key)
    return SignedIn(user) if user else None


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


def _address_and_account() -> str:
    return f"{get_remote_address()} {request.form.get('email', '').strip().lower()[:254]}"


@blueprint.get("/")
def start() -> ResponseReturnValue:
    return redirect(url_for("provisions.index" if the_actor().may_upload else "catalogue.search"))


@blueprint.get("/sign-in")
def form() -> ResponseReturnValue:
    if "actor" in g:
        return redirect(next_page(url_for(".start")))
    return render_template("sign_in.html", email="", failed=False)


@blueprint.post("/sign-in")
def attempt() -> ResponseReturnValue:
    email = request.form.get("email", "")
    user = users.sign_in(the_pool(), email, request.form.get("password", ""))
    if not user:
        return render_template("sign_in.html", email=email, failed=True), 422
    start_session(user)
    return redirect(next_page(url_for(".start")), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for(".form"), 303)
