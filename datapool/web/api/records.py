"""Reading MASTER."""

from flask import Response

from datapool.consumers.catalogue import Query, find_records, get_record
from datapool.errors import NotFound
from datapool.records.model import Kind
from datapool.web.api.base import DEFAULT_LIMIT, Limit, NoParameters, blueprint, json_list, json_response
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Paging, Text, moment, read_exactly


class RecordFilters(Paging):
    limit: Limit = DEFAULT_LIMIT
    supplier: Text | None = None
    gtin: Text | None = None
    number: Text | None = None
    q: Text | None = None
    modified_since: Text | None = None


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
    return json_list((published.json() for published in page.items), page.next)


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
    return json_response(published.json())
