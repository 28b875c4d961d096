"""The JSON API. It knows callers by their Bearer token only, never by a cookie."""

from collections.abc import Iterable
from typing import Annotated

import msgspec
from flask import Blueprint, Response, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from datapool.accounts.tokens import actor_by_token
from datapool.consumers.catalogue import Query, find_records, get_record
from datapool.errors import NotFound
from datapool.provisions.models import Provision
from datapool.provisions.queries import get_provision
from datapool.records.model import Kind
from datapool.reports.status import provision_status
from datapool.web import media
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Paging, Text, moment, read_exactly
from datapool.web.provisions import ListFilters, find_page

blueprint = Blueprint("api", __name__, url_prefix="/api/v1")
blueprint.register_blueprint(media.blueprint)

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000
Limit = Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT)]


class RecordFilters(Paging):
    limit: Limit = DEFAULT_LIMIT
    supplier: Text | None = None
    gtin: Text | None = None
    number: Text | None = None
    q: Text | None = None
    modified_since: Text | None = None


class ProvisionFilters(ListFilters):
    limit: Limit = DEFAULT_LIMIT


class NoParameters(msgspec.Struct):
    pass


@blueprint.before_request
def _identify() -> None:
    given = request.authorization
    token = given.token if given and given.type == "bearer" else None
    g.actor = actor_by_token(the_pool(), token) if token else None
    if not g.actor:
        raise Unauthorized(
            "This token is unknown or revoked." if token else "Send the header Authorization: Bearer TOKEN.",
            www_authenticate=WWWAuthenticate("Bearer", {"realm": "datapool"}),
        )


@blueprint.get("/products", defaults={"kind": "product"})
@blueprint.get("/articles", defaults={"kind": "article"})
def records(kind: Kind, clean_set: bool = False) -> Response:
    filters = read_exactly(RecordFilters)
    since = filters.modified_since
    query = Query(
        kind=kind,
        clean_set=clean_set,
        supplier=filters.supplier,
        gtin=filters.gtin,
        number=filters.number,
        q=filters.q,
        modified_since=moment(since, "The parameter modified_since") if since else None,
    )
    page = find_records(the_pool(), the_actor(), query, filters.cursor, filters.limit)
    return _list((published.json() for published in page.items), page.next)


@blueprint.get("/clean-set")
def clean_set() -> Response:
    return records("article", clean_set=True)


@blueprint.get("/products/<int:record_id>", defaults={"kind": "product"})
@blueprint.get("/articles/<int:record_id>", defaults={"kind": "article"})
def record(kind: Kind, record_id: int) -> Response:
    read_exactly(NoParameters)
    published = get_record(the_pool(), the_actor(), record_id, kind)
    # Nothing in its JSON would tell the caller that it is no longer sold.
    if published.removed:
        raise NotFound(f"Article {record_id} has been removed. Its last data is in /api/v1/clean-set.")
    return _json(published.json())


@blueprint.get("/provisions")
def provisions() -> Response:
    filters = read_exactly(ProvisionFilters)
    page, cursor = find_page(filters, filters.limit)
    return _list(map(_status, page), cursor)


@blueprint.get("/provisions/<int:provision_id>")
def provision(provision_id: int) -> Response:
    read_exactly(NoParameters)
    return _json(_status(get_provision(the_pool(), the_actor(), provision_id)))


def _status(provision: Provision) -> bytes:
    return msgspec.json.encode(provision_status(the_pool(), provision))


def _list(items: Iterable[bytes], cursor: int | None) -> Response:
    next_cursor = msgspec.json.encode(str(cursor) if cursor else None)
    return _json(b'{"items":[%b],"next_cursor":%b}' % (b",".join(items), next_cursor))


def _json(body: bytes) -> Response:
    return Response(body, mimetype="application/json")
