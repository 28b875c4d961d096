"""Suspending a supplier: nobody of it signs in, nothing comes in, and its lane stands still."""

from sqlalchemy import func, update

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier, short_note
from datapool.database import now
from datapool.pool import Pool
from datapool.provisions.models import UNDECIDED, Provision


def suspend(pool: Pool, actor: Actor, code: str, reason: str = "") -> None:
    """Waits for a publication that is under way. A run that is under way goes on to its report."""
    actor.require_operator()
    with pool.transaction() as session:
        session.refresh(supplier := find_supplier(session, actor, code), with_for_update=True)
        if not supplier.suspended_at:
            supplier.suspended_at = now()
            actor.audit(session, "suspended supplier", short_note(reason), supplier.id)


def resume(pool: Pool, actor: Actor, code: str) -> None:
    """The time of the suspension does not count towards a reminder or a lapse."""
    actor.require_operator()
    with pool.transaction() as session:
        session.refresh(supplier := find_supplier(session, actor, code), with_for_update={"key_share": True})
        if not supplier.suspended_at:
            return
        session.execute(
            update(Provision)
            .where(Provision.supplier_id == supplier.id, Provision.state.in_(UNDECIDED))
            .values(state_since=func.least(Provision.state_since + (now() - supplier.suspended_at), now()))
        )
        supplier.suspended_at = None
        actor.audit(session, "resumed supplier", "", supplier.id)
    pool.wake("lanes", supplier.id)
