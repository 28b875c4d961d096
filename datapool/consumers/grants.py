"""A supplier settles which consumers see its records, and which of them its restricted values."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier
from datapool.accounts.models import Consumer, Supplier
from datapool.consumers.access import Grant
from datapool.database import MAX_ID
from datapool.errors import NotFound
from datapool.master.positions import take_position
from datapool.pool import Pool
from datapool.provisions.models import Publication


class Standing(NamedTuple):
    """Of one consumer with one supplier."""

    consumer_id: int
    name: str
    named: bool
    prices: bool
    extra: bool


def standings(pool: Pool, actor: Actor, code: str) -> list[Standing]:
    """Of all the pool's consumers, by name."""
    actor.require_administrator()
    with pool.transaction() as session:
        return _standings(session, find_supplier(session, actor, code))


def set_visibility(pool: Pool, actor: Actor, code: str, named_only: bool) -> None:
    with pool.transaction() as session:
        supplier = _held(session, actor, code)
        if supplier.named_only == named_only:
            return
        supplier.named_only = named_only
        actor.audit(session, "changed visibility", "named consumers" if named_only else "all", supplier.id)
        # A consumer that is added meanwhile could read the records and never be told to drop them.
        session.execute(text("LOCK TABLE consumers IN SHARE MODE"))
        others = [one.consumer_id for one in _standings(session, supplier) if not one.named]
        _reset(session, supplier, [_grant(session, supplier, one) for one in others])
    pool.wake("webhooks")


def set_grant(
    pool: Pool,
    actor: Actor,
    code: str,
    consumer_id: int,
    *,
    named: bool = True,
    prices: bool = False,
    extra: bool = False,
) -> None:
    """Replaces what was settled for the consumer. One that is not named is granted nothing."""
    prices, extra = named and prices, named and extra
    with pool.transaction() as session:
        supplier = _held(session, actor, code)
        consumer = session.get(Consumer, consumer_id) if 0 < consumer_id <= MAX_ID else None
        if not consumer:
            raise NotFound(f"There is no consumer {consumer_id}.")
        grant = _grant(session, supplier, consumer_id)
        if (grant.named, grant.prices, grant.extra) == (named, prices, extra):
            return
        same_values = (grant.prices, grant.extra) == (prices, extra)
        grant.named, grant.prices, grant.extra = named, prices, extra
        settled = ["named" if named else "not named", prices and "restricted prices", extra and "extra"]
        detail = f"{consumer.name}: {', '.join(one for one in settled if one)}"
        actor.audit(session, "changed grant", detail, supplier.id)
        if supplier.named_only or not same_values:
            _reset(session, supplier, [grant])
    pool.wake("webhooks")


def _standings(session: Session, supplier: Supplier) -> list[Standing]:
    settled = (column.is_(True) for column in (Grant.named, Grant.prices, Grant.extra))
    own = (Grant.consumer_id == Consumer.id) & (Grant.supplier_id == supplier.id)
    query = select(Consumer.id, Consumer.name, *settled).outerjoin(Grant, own)
    return sorted(
        (Standing._make(row) for row in session.execute(query)), key=lambda one: one.name.casefold()
    )


def _held(session: Session, actor: Actor, code: str) -> Supplier:
    """One change at a time for a supplier, or two could each think that they change nothing."""
    actor.require_administrator()
    session.refresh(supplier := find_supplier(session, actor, code), with_for_update={"key_share": True})
    return supplier


def _grant(session: Session, supplier: Supplier, consumer_id: int) -> Grant:
    grant = session.get(Grant, (consumer_id, supplier.id))
    if not grant:
        grant = Grant(
            consumer_id=consumer_id, supplier_id=supplier.id, named=False, prices=False, extra=False
        )
        session.add(grant)
    return grant


def _reset(session: Session, supplier: Supplier, grants: Sequence[Grant]) -> None:
    """Before the first publication there is nothing to drop, and a hidden supplier stays unheard of."""
    position = take_position(session)
    if session.scalar(select(Publication.id).filter_by(supplier_id=supplier.id).limit(1)):
        for grant in grants:
            grant.position, grant.changed_at = position
