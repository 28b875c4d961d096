"""Reading the audit log. `Actor.audit` writes it."""

from collections.abc import Sequence
from datetime import date, datetime, time

from sqlalchemy import select

from datapool.accounts.actors import Actor
from datapool.accounts.models import AuditEvent, Supplier
from datapool.database import MAX_ID
from datapool.pool import Pool


def find_events(
    pool: Pool,
    actor: Actor,
    *,
    supplier: str | None = None,
    action: str | None = None,
    q: str | None = None,
    since: date | None = None,
    until: date | None = None,
    cursor: int = 0,
    limit: int = 50,
) -> Sequence[AuditEvent]:
    """The newest first, from before the event `cursor`. Both days count, in the pool's time zone."""
    actor.require_operator()
    query = select(AuditEvent).where(AuditEvent.id < min(cursor or MAX_ID, MAX_ID))
    if supplier:
        query = query.join(Supplier).where(Supplier.code == supplier)
    if action:
        query = query.where(AuditEvent.action == action)
    if q:
        query = query.where(
            (AuditEvent.actor + " " + AuditEvent.detail).icontains(q.strip(), autoescape=True)
        )
    if since:
        query = query.where(AuditEvent.at >= datetime.combine(since, time.min, pool.settings.time_zone))
    if until:
        query = query.where(AuditEvent.at <= datetime.combine(until, time.max, pool.settings.time_zone))
    with pool.transaction() as session:
        return session.scalars(query.order_by(AuditEvent.id.desc()).limit(limit)).all()


def actions(pool: Pool, actor: Actor) -> Sequence[str]:
    actor.require_operator()
    with pool.transaction() as session:
        return session.scalars(select(AuditEvent.action).distinct().order_by(AuditEvent.action)).all()
