"""Every error, as a friendly page or as an RFC 9457 problem."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import msgspec
from flask import Flask, Response, flash, render_template, request
from flask_wtf.csrf import CSRFError
from redis import RedisError
from werkzeug.exceptions import HTTPException

from datapool.errors import (
    BadLink,
    Conflict,
    CursorGone,
    Forbidden,
    NotFound,
    PoolError,
    Pruned,
    QueueFull,
    Suspended,
    TooLarge,
    TooOften,
)
from datapool.logs import about
from datapool.outages import is_outage
from datapool.phrases import phrase_of
from datapool.translations import tell, translated
from datapool.web.context import wants_json

log = logging.getLogger(__name__)

_STATUSES: dict[type[PoolError], int] = {
    NotFound: 404,
    Forbidden: 403,
    BadLink: 403,
    Suspended: 403,
    Conflict: 409,
    CursorGone: 410,
    Pruned: 410,
    TooLarge: 413,
    QueueFull: 429,
    TooOften: 429,
}


class Problem(msgspec.Struct):
    """An error, as RFC 9457 has it."""

    type: str
    title: str
    status: int
    detail: str


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _respond)


@contextmanager
def flashing(success: str | None = None) -> Iterator[None]:
    """For a form's action: a refusal that its user can mend is shown on the page they return to."""
    try:
        yield
    except NotFound, Forbidden:
        raise
    except PoolError as error:
        flash(translated(phrase_of(error)), "danger")
    else:
        if success:
            flash(success, "success")


def _respond(error: Exception) -> Response:
    provision_id = (request.view_args or {}).get("provision_id")
    with about(**({"provision": provision_id} if provision_id else {})):
        code, detail = _explain(error)
    problem = Problem("about:blank", HTTPStatus(code).phrase, code, detail)
    # These carry Allow and WWW-Authenticate.
    headers = error.get_headers() if isinstance(error, HTTPException) else []
    if wants_json():
        return Response(msgspec.json.encode(problem), code, headers, "application/problem+json")
    template = "bad_link.html" if isinstance(error, BadLink) else "error.html"
    return Response(render_template(template, **msgspec.structs.asdict(problem)), code, headers)


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case PoolError():
            return _STATUSES.get(type(error), 400), translated(phrase_of(error))
        case CSRFError():
            return 400, "This form has expired, and nothing was done. Reload its page and try again."
        case HTTPException(code=404):
            return 404, "There is nothing at this address."
        case HTTPException(code=int(code)):
            return code, error.description or ""
        case _ if isinstance(error, RedisError) or is_outage(error):
            log.error("A server or a disk failed during %s %r: %s", request.method, request.path, error)
            return 503, tell("The pool cannot reach one of its servers or its disk. Try again in a minute.")
    log.error("%s %r broke off", request.method, request.path, exc_info=error)
    return 500, tell(
        "The pool made a mistake, which is in its log. If it happens again, tell the pool's operator."
    )
