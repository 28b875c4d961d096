"""Pages opened by an e-mailed link. The link travels in each address, and no session remembers it."""

from typing import Any

from flask import Flask, g, request

from datapool.accounts.actors import Actor
from datapool.accounts.signing import link_holder
from datapool.errors import BadLink, PoolError
from datapool.provisions.queries import get_provision
from datapool.web.context import the_pool

_OPENS = {
    *("report.show", "report.statistics", "report.review", "report.changes"),
    *("report.progress", "report.workbook", "questions.show", "questions.answer"),
    "media.staged",
}


def install(app: Flask) -> None:
    app.url_defaults(_pass_on)


def holder(signed_in: Actor | None) -> Actor | None:
    """None if the request has no link for this page, or comes from somebody who needs none."""
    link = request.args.get("link")
    if not link or request.endpoint not in _OPENS:
        return None
    provision_id = (request.view_args or {})["provision_id"]
    if signed_in and _may_open(signed_in, provision_id):
        return None
    actor = link_holder(the_pool().settings, link)
    if actor.provision_id != provision_id:
        raise BadLink("This link is for another provision.")
    if get_provision(the_pool(), actor, provision_id).supplier.suspended_at:
        raise BadLink("This supplier is suspended, and so are its links.")
    g.link = link
    return actor


def _may_open(actor: Actor, provision_id: int) -> bool:
    try:
        get_provision(the_pool(), actor, provision_id)
    except PoolError:
        return False
    return True


def _pass_on(endpoint: str, values: dict[str, Any]) -> None:
    if "link" in g and endpoint in _OPENS and values["provision_id"] == g.actor.provision_id:
        values.setdefault("link", g.link)
