"""What every view starts from: the pool, who is asking, and in what form they want the answer."""

from typing import cast

from flask import current_app, g, request

from datapool.accounts.actors import Actor
from datapool.pool import Pool


def the_pool() -> Pool:
    return cast(Pool, current_app.extensions["pool"])


def the_actor() -> Actor:
    """Known by their session on a page, and by their token in the API."""
    return cast(Actor, g.actor)


def client_address() -> str:
    return request.remote_addr or ""


def in_api() -> bool:
    return request.path.split("/")[1] == "api"


def wants_json() -> bool:
    """The API's clients do, and so does the upload form's script."""
    return in_api() or request.accept_mimetypes.best == "application/json"
