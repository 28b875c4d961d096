"""Searching MASTER in the browser."""

from collections.abc import Sequence

import msgspec
from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from datapool.consumers.catalogue import Published, Query, find_records, visible_suppliers
from datapool.consumers.criteria import Criteria, FeatureFilter
from datapool.consumers.offers import offers_for
from datapool.consumers.search import MAX_COUNTED, search_catalogue
from datapool.errors import PoolError
from datapool.records import values
from datapool.records.model import Feature, Product
from datapool.reference import Reference
from datapool.web.context import the_actor, the_pool
from datapool.web.display import url_with
from datapool.web.errors import flashing
from datapool.web.parameters import Paging, Text, read
from datapool.web.record_display import pictures
from datapool.web.search_parameters import PAGE_SIZE, SearchParameters

blueprint = Blueprint("catalogue", __name__)

SHOWN_OFFERS = 3


class TypedRange(msgspec.Struct):
    """What the form of a numeric feature sends."""

    range: Text | None = None
    low: Text = ""
    high: Text = ""


class CleanSetFilters(Paging):
    q: Text | None = None
    supplier: Text | None = None


@blueprint.get("/catalogue")
def search() -> ResponseReturnValue:
    wanted, typed = read(SearchParameters, request.args), read(TypedRange, request.args)
    criteria = wanted.criteria()
    if typed.range:
        return redirect(_with_range(criteria, typed.range, typed.low, typed.high))
    results = search_catalogue(the_pool(), the_actor(), criteria, wanted.cursor, PAGE_SIZE)
    return render_template(
        "catalogue/search.html",
        criteria=criteria,
        results=results,
        offers=offers_for(the_pool(), the_actor(), results.items, 0, SHOWN_OFFERS, criteria.supplier),
        thumbnails=_thumbnails(results.items),
        chosen=_chosen(criteria),
        with_feature=lambda code, value: url_with(feature=_replacing(criteria, code, value), cursor=None),
        suppliers=visible_suppliers(the_pool(), the_actor()),
        MAX_COUNTED=MAX_COUNTED,
    )


@blueprint.get("/clean-set")
def clean_set() -> str:
    wanted = read(CleanSetFilters, request.args)
    query = Query(kind="article", clean_set=True, supplier=wanted.supplier, q=wanted.q)
    return render_template(
        "catalogue/clean_set.html",
        wanted=wanted,
        page=find_records(the_pool(), the_actor(), query, wanted.cursor, PAGE_SIZE),
        suppliers=visible_suppliers(the_pool(), the_actor()),
    )


def _with_range(criteria: Criteria, code: str, *bounds: str) -> str:
    """The address to share, whichever way the numbers were typed."""
    features = list(map(str, criteria.features))
    with flashing():
        span = "..".join(map(_number, bounds))
        changed = _replacing(criteria, code, span if span != ".." else None)
        features = list(map(str, map(FeatureFilter.parse, changed)))
    return url_with(feature=features, range=None, low=None, high=None, cursor=None)


def _number(text: str) -> str:
    try:
        return values.decimal(text) or ""
    except ValueError as error:
        raise PoolError(f"“{text}” {error}.") from None


def _replacing(criteria: Criteria, code: str, value: str | None) -> list[str]:
    return [str(one) for one in criteria.features if one.code != code] + [f"{code}:{value}"] * bool(value)


def _chosen(criteria: Criteria) -> list[tuple[str, str]]:
    """The filters that have no field in the form: each in words, and the address without it."""
    wording, chosen = Reference(the_pool().store).newest_wording(criteria.etim_class), []
    if criteria.brand:
        chosen.append((criteria.brand, url_with(brand=None, cursor=None)))
    if criteria.etim_class:
        without = url_with(etim_class=None, feature=None, cursor=None)
        chosen.append((wording.class_name or criteria.etim_class, without))
    for one in criteria.features:
        feature = Feature(one.code, [*dict.fromkeys(filter(None, (one.value, one.low, one.high)))])
        bound = "" if one.value or (one.low and one.high) else "at least " if one.low else "at most "
        without = url_with(feature=[str(other) for other in criteria.features if other != one], cursor=None)
        chosen.append((f"{wording.name(feature) or one.code}: {bound}{wording.value(feature)}", without))
    return chosen


def _thumbnails(found: Sequence[Published]) -> dict[int, str]:
    """Of stored pictures only: a list that loaded from suppliers' hosts would tell them who searches."""
    return {
        one.id: shown[0].small
        for one in found
        if isinstance(record := one.record, Product) and (shown := pictures(record, one.id, stored_only=True))
    }
