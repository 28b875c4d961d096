"""Importing the pool's own export changes only what has been edited in it.

Where the delivered value and MASTER's are spelt alike in the format, the file cannot tell them apart, and
MASTER's stays. That keeps what the export had to leave out or round.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace as with_fields
from functools import partial
from typing import Any

from msgspec.structs import replace

from datapool.formats.delivery import Delivery
from datapool.records.documents import to_json
from datapool.records.entry import Entry
from datapool.records.fields import SHARED_FIELDS
from datapool.records.json_markup import JsonDialect
from datapool.records.merge import with_units
from datapool.records.model import REGULAR, AnyRecord, Article, Ordering, Product, Relation
from datapool.standards.bmecat_product import fit_element
from datapool.standards.shapes import Misfit
from datapool.standards.spelling import Market
from datapool.standards.xchange_item import fit_item, net_measures
from datapool.standards.xchange_product import fit_product

_ANY_PRODUCT = Product("any", None, REGULAR, manufacturer="any")


def sparing_master(delivery: Delivery, product_number: Callable[[str], str]) -> Delivery:
    """`product_number` gives, for an article's number, that of its product, and leaves any other."""
    fit: Callable[..., Any]
    if isinstance(delivery.schema, JsonDialect):
        top = delivery.schema.top
        countries = top.get("Country")
        market = Market(top.get("CurrencyCode"), tuple(countries) if type(countries) is list else ())
        complete, fit = partial(_from_xchange, market, product_number), partial(_fit_xchange, market)
    else:
        complete, fit = partial(_from_bmecat, product_number), _fit_bmecat
    return with_fields(delivery, complete=complete, could_hold=lambda *given: _spelt(fit, *given) is not None)


def _fit_bmecat(record: AnyRecord, product: Product | None) -> Any:
    if isinstance(record, Product) or not product:
        raise Misfit("has no article, or no product")
    return fit_element(record, product, [])


def _fit_xchange(market: Market, record: AnyRecord, product: Product | None) -> Any:
    if isinstance(record, Product):
        return fit_product(record, [])
    if not product:
        raise Misfit("has no product")
    return fit_product(product, []), fit_item(record, product, market, False, [])


def _from_bmecat(
    product_number: Callable[[str], str], entry: Entry, article: Article | None, product: Product | None
) -> None:
    if not (entry.article and entry.product and article and product):
        return
    new, new_product = _with_units(entry.article.record), entry.product.record
    _keep(new, article, lambda one: fit_element(one, new_product, []))
    shared = {field: getattr(new_product, field) for field in SHARED_FIELDS}
    _keep(new_product, product, lambda one: fit_element(new, _by_product(one, product_number), []))
    for field, delivered in shared.items():
        # The file has the article's.
        edited = getattr(new, field) != getattr(article, field)
        setattr(new_product, field, delivered if edited else getattr(product, field))


def _from_xchange(
    market: Market,
    product_number: Callable[[str], str],
    entry: Entry,
    article: Article | None,
    product: Product | None,
) -> None:
    def of_article(one: Article) -> Any:
        # Its long texts come with its product.
        texts = fit_product(replace(_ANY_PRODUCT, texts=one.texts), [])
        return fit_item(one, _ANY_PRODUCT, market, False, []), texts

    def of_product(one: Product) -> Any:
        return fit_product(_by_product(one, product_number), []), net_measures(one)

    if entry.article and article:
        _keep(_with_units(entry.article.record), article, of_article)
    if entry.product and product:
        _keep(entry.product.record, product, of_product)


def _with_units(article: Article) -> Article:
    article.prices = with_units(article.prices, article.ordering or Ordering())
    return article


def _by_product(product: Product, product_number: Callable[[str], str]) -> Product:
    """An export names the same related record by the number that its format wants."""
    relations: list[Relation] = [
        replace(one, number=product_number(one.number or "")) for one in product.relations
    ]
    return replace(product, relations=relations)


def _keep(new: Any, old: Any, fit: Callable[[Any], Any]) -> None:
    """Gives `new` each field of `old` that makes no difference to its spelling."""
    fields = [one for one in new.__struct_fields__ if one != "product_id"]
    differing = [one for one in fields if getattr(new, one) != getattr(old, one)]
    if not differing or (delivered := _spelt(fit, new)) is None:
        return
    # Mostly that is all of them, and some are only spelt alike together.
    for some in (differing, *([one] for one in differing if differing[1:])):
        kept = {one: copy(getattr(old, one)) for one in some}
        if _spelt(fit, replace(new, **kept)) == delivered:
            for field, value in kept.items():
                setattr(new, field, value)
            if some is differing:
                return


def _spelt(fit: Callable[..., Any], *records: Any) -> Any:
    """None if the format cannot hold it."""
    try:
        return _in_any_order(fit(*records))
    except Misfit:
        return None


def _in_any_order(tree: Any, name: str = "") -> Any:
    """But for a feature's values, such as the ends of a range."""
    if isinstance(tree, dict):
        return {key: _in_any_order(value, key) for key, value in tree.items()}
    if isinstance(tree, list | tuple) and name != "FVALUE":
        return sorted(map(_in_any_order, tree), key=to_json)
    return tree
