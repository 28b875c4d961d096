"""Reading MASTER."""

from typing import Annotated

import msgspec
from flask import Response

from datapool.consumers.catalogue import Query, find_records, get_record
from datapool.consumers.walks import CURSOR_PATTERN, walk_at
from datapool.errors import NotFound
from datapool.records.model import Kind
from datapool.web.api.base import DEFAULT_LIMIT, Limit, blueprint, json_list, json_response
from datapool.web.api.operations import operation
from datapool.web.api.shapes import ArticleJson, ProductJson, RecordListing
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text, moment


class RecordFilters(msgspec.Struct):
    cursor: Annotated[str, msgspec.Meta(pattern=CURSOR_PATTERN)] | None = None
    limit: Limit = DEFAULT_LIMIT
    supplier: Text | None = None
    gtin: Text | None = None
    number: Text | None = None
    q: Text | None = None
    modified_since: Text | None = None


@blueprint.get("/products")
@operation(RecordListing[ProductJson], etag=True)
def products(query: RecordFilters) -> Response:
    """Products by pool id, expired ones too."""
    return _list("product", query)


@blueprint.get("/articles")
@operation(RecordListing[ArticleJson], etag=True)
def articles(query: RecordFilters) -> Response:
    """Articles by pool id."""
    return _list("article", query)


@blueprint.get("/clean-set")
@operation(RecordListing[ArticleJson], etag=True)
def clean_set(query: RecordFilters) -> Response:
    """Removed articles, with their last data."""
    return _list("article", query, clean_set=True)


@blueprint.get("/products/<int:record_id>")
@operation(ProductJson, etag=True)
def product(record_id: int) -> Response:
    """A product by its pool id."""
    return _one("product", record_id)


@blueprint.get("/articles/<int:record_id>")
@operation(ArticleJson, etag=True)
def article(record_id: int) -> Response:
    """An article by its pool id."""
    return _one("article", record_id)


def _list(kind: Kind, filters: RecordFilters, clean_set: bool = False) -> Response:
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
    walk = walk_at(the_pool(), the_actor(), query, filters.cursor)
    page = find_records(the_pool(), the_actor(), query, walk.after, filters.limit)
    items = (published.json() for published in page.items)
    return json_list(items, walk.cursor_after(page.next), watermark=walk.watermark, resets=walk.resets)


def _one(kind: Kind, record_id: int) -> Response:
    published = get_record(the_pool(), the_actor(), record_id, kind)
    # Nothing in its JSON would tell the caller that it is no longer sold.
    if published.removed:
        raise NotFound(f"Article {record_id} has been removed. Its last data is in /api/v1/clean-set.")
    return json_response(published.json())
