"""Cookies, and the headers that tell a browser what a page may do."""

from flask import Flask, Response, request

from datapool.accounts.signing import secret_key
from datapool.settings import Settings

_POLICY = {
    "default-src": "'self'",
    # Bootstrap draws its form controls with data: pictures.
    "img-src": "'self' data:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}


def install(app: Flask, settings: Settings) -> None:
    app.config.update(
        SECRET_KEY=secret_key(settings),
        SESSION_COOKIE_NAME="datapool_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings.url.lower().startswith("https:"),
        # A token lasts as long as its session, since it is checked when an upload ends.
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.after_request(_add_headers)


def allow(response: Response, directives: dict[str, str]) -> Response:
    """Give one response the usual Content-Security-Policy, but for these directives."""
    policy = "; ".join(f"{name} {sources}" for name, sources in (_POLICY | directives).items())
    response.headers["Content-Security-Policy"] = policy
    return response


def _add_headers(response: Response) -> Response:
    if "Content-Security-Policy" not in response.headers:
        allow(response, {})
    response.headers["X-Content-Type-Options"] = "nosniff"
    # Not `no-referrer`: over HTTPS the CSRF check wants to see our own address.
    # The address of an e-mailed link is a key, so of that only the host is told.
    response.headers["Referrer-Policy"] = "strict-origin" if "link" in request.args else "same-origin"
    if request.endpoint not in ("static", "bootstrap.static") and not response.cache_control.private:
        response.headers["Cache-Control"] = "no-store"
    return response
