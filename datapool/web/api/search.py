"""The catalogue's search, and a product's offers."""

from typing import Annotated

import msgspec
from flask import Response

from datapool.consumers.catalogue import get_record
from datapool.consumers.facets import Facets
from datapool.consumers.offers import UnitPrice, offers_for
from datapool.consumers.search import MAX_COUNTED, search_catalogue
from datapool.web.api.base import Limit, blueprint, json_list
from datapool.web.api.operations import Listing, operation
from datapool.web.api.selection import Fields, Languages, PagedSelection, record_writer
from datapool.web.api.shapes import ArticleJson, RecordJson
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import described
from datapool.web.search_parameters import PAGE_SIZE, SearchParameters


class Searching(SearchParameters):
    limit: Limit = PAGE_SIZE
    fields: Fields = None
    language: Languages = None


class SearchResults(Listing[RecordJson]):
    total: int
    all_counted: Annotated[
        bool, described(f"False if `total` and `facets` stopped at {MAX_COUNTED:,} matching records.")
    ]
    facets: Facets


class Offer(msgspec.Struct):
    article: ArticleJson
    prices: list[UnitPrice]


@blueprint.get("/search")
@operation(SearchResults, etag=True)
def search(query: Searching) -> Response:
    """Search with facets: exact identifiers first, and one result for each GTIN.

    A result is the manufacturer's own product if it passes the filters, and else another supplier's.
    An article is found as its product, unless it has none.
    """
    write = record_writer(query.fields, query.language)
    found = search_catalogue(the_pool(), the_actor(), query.criteria(), query.cursor, query.limit)
    counts = {"total": found.total, "all_counted": found.all_counted, "facets": found.facets}
    return json_list(map(write, found.items), found.next_cursor, **counts)


@blueprint.get("/products/<int:record_id>/offers")
@operation(Listing[Offer], etag=True)
def offers(record_id: int, query: PagedSelection) -> Response:
    """Every supplier's articles for a product's GTIN, with their prices per unit.

    Of each type of price comes the one for the smallest order that is valid today, and else the latest.
    """
    write = record_writer(query.fields, query.language)
    product = get_record(the_pool(), the_actor(), record_id, "product")
    page = offers_for(the_pool(), the_actor(), [product], query.cursor, query.limit)[record_id]
    items = (Offer(msgspec.Raw(write(one.article)), one.prices) for one in page.items)
    return json_list(map(msgspec.json.encode, items), page.next)
