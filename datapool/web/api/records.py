"""Reading MASTER."""

from typing import Annotated

import msgspec
from flask import Response

from datapool.consumers.batches import find_batch
from datapool.consumers.catalogue import Query, find_records, get_record
from datapool.consumers.history import history_of, pruned_until
from datapool.consumers.walks import CURSOR_PATTERN, walk_at
from datapool.errors import NotFound
from datapool.records.model import Kind
from datapool.web.api.base import DEFAULT_LIMIT, Body, Limit, blueprint, json_list, json_response
from datapool.web.api.operations import Listing, operation
from datapool.web.api.selection import PagedSelection, Selection, record_writer
from datapool.web.api.shapes import ArticleJson, History, ProductJson, RecordListing
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import PoolId, Text, described, moment
from datapool.web.search_parameters import SupplierCode, Words

MAX_KEYS = 1000
_Keys = msgspec.Meta(max_length=MAX_KEYS)


class RecordFilters(Selection):
    cursor: Annotated[str, msgspec.Meta(pattern=CURSOR_PATTERN)] | None = None
    limit: Limit = DEFAULT_LIMIT
    supplier: SupplierCode = None
    gtin: Annotated[Text | None, described("Of 8, 12, 13 or 14 digits.")] = None
    number: Annotated[
        Text | None, described("An article's number, or a product's manufacturer's, exactly.")
    ] = None
    q: Words = None
    modified_since: Annotated[
        Text | None, described("An ISO 8601 date or moment, such as a `watermark`.")
    ] = None


class Batch(Body):
    """A record is given if it has any of these keys and, where one is named, this `supplier`."""

    ids: Annotated[list[PoolId], _Keys] = []
    gtins: Annotated[list[Text], _Keys] = []
    numbers: Annotated[list[Text], _Keys] = []
    supplier: Text | None = None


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
def product(record_id: int, query: Selection) -> Response:
    """A product by its pool id."""
    return _one("product", record_id, query)


@blueprint.get("/articles/<int:record_id>")
@operation(ArticleJson, etag=True)
def article(record_id: int, query: Selection) -> Response:
    """An article by its pool id."""
    return _one("article", record_id, query)


@blueprint.post("/products/batch")
@operation(Listing[ProductJson])
def product_batch(query: PagedSelection, body: Batch) -> Response:
    """Many products at once, by pool id, GTIN or number. Those that are not found are left out."""
    return _batch("product", query, body)


@blueprint.post("/articles/batch")
@operation(Listing[ArticleJson])
def article_batch(query: PagedSelection, body: Batch) -> Response:
    """Many articles at once, by pool id, GTIN or number. Those that are not found are left out."""
    return _batch("article", query, body)


@blueprint.get("/products/<int:record_id>/history")
@operation(History, etag=True)
def product_history(record_id: int, query: PagedSelection) -> Response:
    """A product's changes, the newest first, each with the record as it then was."""
    return _history("product", record_id, query)


@blueprint.get("/articles/<int:record_id>/history")
@operation(History, etag=True)
def article_history(record_id: int, query: PagedSelection) -> Response:
    """An article's changes, the newest first, each with the record as it then was."""
    return _history("article", record_id, query)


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
    items = map(record_writer(filters.fields, filters.language), page.items)
    cursor = walk.cursor_after(page.next)
    return json_list(items, cursor, watermark=walk.watermark, resets=walk.resets, reset_all=walk.reset_all)


def _one(kind: Kind, record_id: int, query: Selection) -> Response:
    published = get_record(the_pool(), the_actor(), record_id, kind)
    # Nothing in its JSON would tell the caller that it is no longer sold.
    if published.removed:
        raise NotFound(f"Article {record_id} has been removed. Its last data is in /api/v1/clean-set.")
    return json_response(record_writer(query.fields, query.language)(published))


def _batch(kind: Kind, query: PagedSelection, keys: Batch) -> Response:
    write, wanted = record_writer(query.fields, query.language), Query(kind, supplier=keys.supplier)
    page = find_batch(
        the_pool(),
        the_actor(),
        wanted,
        query.cursor,
        query.limit,
        ids=keys.ids,
        gtins=keys.gtins,
        numbers=keys.numbers,
    )
    return json_list(map(write, page.items), page.next)


def _history(kind: Kind, record_id: int, query: PagedSelection) -> Response:
    write = record_writer(query.fields, query.language)
    page = history_of(the_pool(), the_actor(), record_id, query.cursor, query.limit, kind)
    return json_list(
        (change.json(write) for change in page.items), page.next, pruned_until=pruned_until(the_pool())
    )
