"""Who sees what. Pages, API, feed, webhooks, exports and media all take their SQL from here.

It is always today's access that counts, also for an old version of a record.
"""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ColumnElement,
    ForeignKey,
    Select,
    SQLColumnExpression,
    Text,
    case,
    cast,
    false,
    func,
    literal,
    or_,
    select,
    true,
    union_all,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.database import Base
from datapool.master.positions import last_restore, positions
from datapool.master.tables import records, versions
from datapool.provisions.models import Publication

Part = Literal["prices", "extra"]
type SupplierId = SQLColumnExpression[int]


class Grant(Base):
    """What a supplier has settled for one consumer. The row stays, since its position does."""

    __tablename__ = "grants"
    __table_args__ = (CheckConstraint("named OR NOT (prices OR extra)", name="named"),)

    consumer_id: Mapped[int] = mapped_column(ForeignKey("consumers.id"), primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"), primary_key=True)
    named: Mapped[bool] = mapped_column(default=False)
    prices: Mapped[bool] = mapped_column(default=False)
    extra: Mapped[bool] = mapped_column(default=False)
    # Where and when the consumer last came to see more or less of the supplier's published records.
    position: Mapped[int | None] = mapped_column(ForeignKey(positions.c.id))
    changed_at: Mapped[datetime | None]


def without_grants(supplier_id: int) -> Actor:
    """Reads one supplier's records without their restricted values, whoever it is visible to."""
    return Actor("a consumer without grants", "consumer", supplier_id=supplier_id)


def visible(actor: Actor, supplier_id: SupplierId) -> list[ColumnElement[bool]]:
    """A supplier reads its own records, the operator all, and a consumer those that are not kept from it."""
    if actor.is_operator:
        return []
    if actor.supplier_id:
        return [supplier_id == actor.supplier_id]
    naming = select(Grant.supplier_id).where(grants_to(actor), Grant.named).correlate(None)
    hidden = select(Supplier.id).where(Supplier.named_only, Supplier.id.not_in(naming)).correlate(None)
    return [supplier_id.not_in(hidden)]


def grants_to(actor: Actor) -> ColumnElement[bool]:
    return Grant.consumer_id == actor.consumer_id if actor.consumer_id else false()


def sees(actor: Actor, part: Part, supplier_id: SupplierId) -> ColumnElement[bool]:
    """Whether the actor gets the restricted prices, or `extra`, of a supplier that is visible to it."""
    if actor.may_upload:
        return true()
    granting = select(Grant.supplier_id).where(grants_to(actor), getattr(Grant, part))
    return supplier_id.in_(granting.correlate(None))


def restricted_values(actor: Actor, supplier_id: SupplierId, version: Any = versions) -> ColumnElement[str]:
    """A version's `restricted`, with only those of its parts that the actor may see."""
    whole = version.c.restricted
    prices, extra = sees(actor, "prices", supplier_id), sees(actor, "extra", supplier_id)

    def only(part: Part) -> ColumnElement[str]:
        return literal(f'{{"{part}":') + cast(cast(whole, JSON)[part], Text) + "}"

    return case((prices & extra, whole), (prices, only("prices")), (extra, only("extra")))


def changed_fields(actor: Actor, supplier_id: SupplierId, version: Any = versions) -> ColumnElement[Any]:
    """Those in which the actor sees a version differ from the one before. Any price is `prices` here."""
    prices = case((sees(actor, "prices", supplier_id), "prices"))
    unseen = case((~sees(actor, "extra", supplier_id), "extra"))
    fields = func.array_replace(
        func.array_remove(version.c.changed_fields, unseen), "restricted_prices", prices
    )
    return func.array_remove(fields, None, type_=ARRAY(Text))


def is_event(actor: Actor, supplier_id: SupplierId, version: Any = versions) -> ColumnElement[bool]:
    """Whether a version changed anything for the actor."""
    return or_(version.c.public, func.cardinality(changed_fields(actor, supplier_id, version)) > 0)


def concerning(actor: Actor) -> list[ColumnElement[bool]]:
    """Whether a publication has any event for the actor."""
    supplier_id = Publication.supplier_id
    return [*visible(actor, supplier_id), is_event(actor, supplier_id, Publication.__table__)]


def reset_since(actor: Actor, moment: datetime) -> Select[int]:
    """The suppliers of which the actor has come to see more or less. After a restore, that may be any."""
    granted = select(Grant.supplier_id).where(grants_to(actor), Grant.changed_at >= moment).correlate(None)
    restored = select(Supplier.id).where(last_restore() >= moment, *visible(actor, Supplier.id))
    return select(union_all(granted, restored.correlate(None)).subquery())


def last_visible_run(actor: Actor) -> ColumnElement[int]:
    """The run of a record's last event. A supplier's runs are published in the order of their ids."""
    if actor.may_upload:
        return records.c.run_id
    prices = case((sees(actor, "prices", records.c.supplier_id), records.c.prices_run_id))
    extra = case((sees(actor, "extra", records.c.supplier_id), records.c.extra_run_id))
    return func.greatest(records.c.public_run_id, prices, extra)
