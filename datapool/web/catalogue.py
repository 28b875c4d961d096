"""MASTER in the browser: search, and a page for each product and article."""

from typing import Literal

import msgspec
from flask import Blueprint, Response, render_template, request

from datapool.consumers.catalogue import (
    Published,
    Query,
    find_records,
    get_record,
    records_by_id,
    visible_suppliers,
)
from datapool.records.model import Article, Product, is_etim
from datapool.reference import Reference
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Cursor, Paging, Text, read
from datapool.web.record_display import pictures
from datapool.web.security import allow

blueprint = Blueprint("catalogue", __name__)

PAGE_SIZE = 50


class Search(msgspec.Struct):
    q: Text | None = None
    show: Literal["articles", "products", "clean-set"] = "articles"
    supplier: Text | None = None
    expired: bool = False
    cursor: Cursor = 0


@blueprint.get("/catalogue")
def search() -> str:
    wanted = read(Search, request.args)
    query = Query(
        kind="product" if wanted.show == "products" else "article",
        clean_set=wanted.show == "clean-set",
        supplier=wanted.supplier,
        q=wanted.q,
        hide_expired=not wanted.expired and wanted.show != "clean-set",
    )
    page = find_records(the_pool(), the_actor(), query, wanted.cursor, PAGE_SIZE)
    return render_template(
        "catalogue/search.html",
        wanted=wanted,
        page=page,
        thumbnails=_thumbnails(page.items),
        suppliers=visible_suppliers(the_pool(), the_actor()),
    )


def _thumbnails(found: list[Published]) -> dict[int, str]:
    """Of stored pictures only: a list that loaded from suppliers' hosts would tell them who searches."""
    product_ids = {one.id: getattr(one.record, "product_id", one.id) for one in found}
    products = records_by_id(the_pool(), the_actor(), set(filter(None, product_ids.values())))
    first = {
        product_id: shown[0].small
        for product_id, published in products.items()
        if isinstance(record := published.record, Product)
        and (shown := pictures(record, product_id, stored_only=True))
    }
    return {record_id: first[product] for record_id, product in product_ids.items() if product in first}


@blueprint.get("/products/<int:record_id>")
def product(record_id: int) -> Response:
    published = get_record(the_pool(), the_actor(), record_id, "product")
    query, cursor = Query(kind="article", product_id=record_id), read(Paging, request.args).cursor
    articles = find_records(the_pool(), the_actor(), query, cursor, PAGE_SIZE)
    record, reference = published.record, Reference(the_pool().store)
    assert isinstance(record, Product)
    wordings = {
        system: reference.wording(one) for system, one in record.classifications.items() if is_etim(system)
    }
    page = render_template(
        "catalogue/product.html", published=published, record=record, articles=articles, wordings=wordings
    )
    # The one page that loads anything from other hosts: the supplier's pictures.
    return allow(Response(page), {"img-src": "'self' data: http: https:"})


@blueprint.get("/articles/<int:record_id>")
def article(record_id: int) -> str:
    published = get_record(the_pool(), the_actor(), record_id, "article")
    record = published.record
    assert isinstance(record, Article)
    its_product = get_record(the_pool(), the_actor(), record.product_id) if record.product_id else None
    return render_template("catalogue/article.html", published=published, record=record, product=its_product)
