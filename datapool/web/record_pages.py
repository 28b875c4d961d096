"""A page for each product and article."""

from datetime import datetime
from itertools import zip_longest
from typing import Any, NamedTuple

from flask import Blueprint, Response, render_template, request

from datapool.consumers.batches import related_records
from datapool.consumers.catalogue import Published, get_record
from datapool.consumers.events import Change
from datapool.consumers.faults import find_faults
from datapool.consumers.history import history_of
from datapool.consumers.offers import Offers, offers_for
from datapool.records.model import Article, Product, is_etim
from datapool.reference import Reference
from datapool.reports.differences import Difference, differences
from datapool.validators.survey import SUCCESSOR
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Cursor, Paging, read
from datapool.web.security import allow

blueprint = Blueprint("records", __name__)

SHOWN_OFFERS, SHOWN_EVENTS, SHOWN_DIFFERENCES, SHOWN_FAULTS = 50, 10, 50, 20


class Places(Paging):
    """`cursor` is among the offers."""

    history: Cursor = 0


class Event(NamedTuple):
    at: datetime
    change: str
    fields: tuple[str, ...]
    differences: list[Difference]
    not_shown: int


@blueprint.get("/products/<int:record_id>")
def product(record_id: int) -> Response:
    published = get_record(the_pool(), the_actor(), record_id, "product")
    record, reference = published.record, Reference(the_pool().store)
    assert isinstance(record, Product)
    page = render_template(
        "catalogue/product.html",
        offers=_offers(published),
        wordings={
            system: reference.wording(one)
            for system, one in record.classifications.items()
            if is_etim(system)
        },
        related=related_records(the_pool(), the_actor(), published.supplier, record),
        successors=[one for one in record.relations if one.type == SUCCESSOR],
        **_of_any_record(published, reference),
    )
    # The one page that loads anything from other hosts: the supplier's pictures.
    return allow(Response(page), {"img-src": "'self' data: http: https:"})


@blueprint.get("/articles/<int:record_id>")
def article(record_id: int) -> str:
    published = get_record(the_pool(), the_actor(), record_id, "article")
    record = published.record
    assert isinstance(record, Article)
    its_product = get_record(the_pool(), the_actor(), record.product_id) if record.product_id else None
    return render_template(
        "catalogue/article.html",
        product=its_product,
        offers=None if its_product else _offers(published),
        **_of_any_record(published, Reference(the_pool().store)),
    )


def _offers(published: Published) -> Offers:
    cursor = read(Places, request.args).cursor
    return offers_for(the_pool(), the_actor(), [published], cursor, SHOWN_OFFERS)[published.id]


def _of_any_record(published: Published, reference: Reference) -> dict[str, Any]:
    pool, actor, cursor = the_pool(), the_actor(), read(Places, request.args).history
    history = history_of(pool, actor, published.id, cursor, SHOWN_EVENTS)
    earlier = history_of(pool, actor, published.id, history.next, 1).items if history.next else []
    events = [_event(*pair, reference) for pair in zip_longest(history.items, [*history.items[1:], *earlier])]
    return {
        "published": published,
        "record": published.record,
        "events": events,
        "earlier_events": history.next,
        "faults": find_faults(pool, actor, 0, SHOWN_FAULTS, record_id=published.id),
    }


def _event(change: Change, before: Change | None, reference: Reference) -> Event:
    assert change.record
    old = before.record.record if before and before.record else None
    found = differences(old, change.record.record, reference) if old else []
    shown = found[:SHOWN_DIFFERENCES]
    return Event(
        change.record.modified_at, change.change, change.changed_fields, shown, len(found) - len(shown)
    )
