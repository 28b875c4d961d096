"""Which records an export has, and in what form."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from sqlalchemy import JSON, ColumnElement, Exists, and_, cast, exists, func, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers.catalogue import Query, filters
from datapool.master.tables import records, versions

FormatName = Literal["jsonl", "csv", "xlsx", "bmecat", "xchange"]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Names = Annotated[list[Name], msgspec.Meta(max_length=500)]


class OwnColumn(msgspec.Struct, forbid_unknown_fields=True):
    source: Name
    heading: Name | None = None


class Selection(msgspec.Struct, forbid_unknown_fields=True):
    """An empty list lets all through. A record must pass all four."""

    format: FormatName = "jsonl"
    # By their codes.
    suppliers: Names = []
    brands: Names = []
    classes: Names = []
    discount_groups: Names = []
    columns: Annotated[list[OwnColumn], msgspec.Meta(max_length=500)] = []
    clean_set: bool = False


def selected(actor: Actor, selection: Selection, as_rows: bool) -> ColumnElement[bool]:
    """On `records`. Brands and classes choose products with their articles, and discount groups the reverse.

    In a table, a product has a row only if no article has one that shows it.
    """
    conditions = list(filters(actor, Query(clean_set=selection.clean_set)))
    if selection.suppliers:
        named = select(Supplier.id).where(Supplier.code.in_(selection.suppliers)).correlate(None)
        conditions.append(records.c.supplier_id.in_(named))
    if selection.brands or selection.classes:
        product = records.alias("chosen_product")
        own = product.c.id == func.coalesce(records.c.product_id, records.c.id)
        conditions.append(_for_each(exists().where(own, *_product_fits(product, selection))))
    article = records.alias("chosen_article")
    sold = exists().where(article.c.product_id == records.c.id, ~article.c.removed)
    if groups := selection.discount_groups:
        in_groups = _discount_group(records).in_(groups)
        sold = sold.where(_discount_group(article).in_(groups))
        conditions.append(in_groups if as_rows else in_groups | _for_each(sold))
    elif as_rows:
        conditions.append(~_for_each(sold))
    return and_(*conditions)


def _for_each(found: Exists) -> ColumnElement[bool]:
    """A look-up for each record. Left to join, the planner takes a brand for rare and compares all pairs."""
    return found.correlate(records).is_(True)


def _product_fits(product: Any, selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.brands:
        yield func.lower(product.c.brand).in_([func.lower(one) for one in selection.brands])
    if selection.classes:
        yield product.c.etim_class.in_([one.upper() for one in selection.classes])


def _discount_group(record: Any) -> ColumnElement[str]:
    """MASTER has no column for it."""
    version = versions.alias()
    group = select(cast(version.c.document, JSON)["discount_group"].as_string())
    own = group.where(version.c.run_id == record.c.run_id, version.c.record_id == record.c.id)
    return own.where(record.c.kind == "article").correlate(record).scalar_subquery()
