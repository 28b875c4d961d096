"""Finding provisions. A supplier's people see their own only, and consumers none."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.models import AuditEvent, Supplier
from datapool.database import MAX_ID
from datapool.errors import NotFound, Pruned
from datapool.phrases import say
from datapool.pool import Pool
from datapool.provisions.models import HOLDS_LANE, Provision, State
from datapool.storage.uploads import upload_key


def load(
    session: Session, actor: Actor, provision_id: int, lock: bool = False, by_link: bool = False
) -> Provision:
    """With `by_link`, an e-mailed link to this provision is enough."""
    invited = by_link and actor.provision_id == provision_id
    if not invited:
        actor.require_uploader()
    provision = None
    if 0 < provision_id <= MAX_ID:
        if lock:
            session.execute(select(Provision.id).filter_by(id=provision_id).with_for_update(key_share=True))
        provision = session.get(Provision, provision_id, populate_existing=True)
    if not provision or not (invited or actor.speaks_for(provision.supplier_id)):
        raise NotFound(say("There is no provision {id}.", id=provision_id))
    return provision


def get_provision(pool: Pool, actor: Actor, provision_id: int) -> Provision:
    with pool.transaction() as session:
        return load(session, actor, provision_id, by_link=True)


def list_provisions(
    pool: Pool,
    actor: Actor,
    *,
    supplier: str | None = None,
    states: Sequence[State] = (),
    before: int | None = None,
    limit: int = 50,
) -> Sequence[Provision]:
    """The newest first."""
    actor.require_uploader()
    query = select(Provision).order_by(Provision.id.desc()).limit(limit)
    if not actor.is_operator:
        query = query.where(Provision.supplier_id == actor.supplier_id)
    if supplier:
        query = query.where(Provision.supplier.has(Supplier.code == supplier))
    if states:
        query = query.where(Provision.state.in_(states))
    if before is not None:
        query = query.where(Provision.id < max(0, min(before, MAX_ID)))
    with pool.transaction() as session:
        return session.scalars(query).all()


def waits_for(pool: Pool, provision: Provision) -> Sequence[Provision]:
    """The provisions ahead of a queued one, in the lane's order."""
    if provision.state != State.queued:
        return []
    ahead = Provision.state.in_(HOLDS_LANE) | (
        (Provision.state == State.queued) & (Provision.id < provision.id)
    )
    query = select(Provision).where(
        Provision.supplier_id == provision.supplier_id, Provision.id != provision.id, ahead
    )
    with pool.transaction() as session:
        return session.scalars(query.order_by(Provision.state == State.queued, Provision.id)).all()


def history(pool: Pool, provision: Provision) -> Sequence[AuditEvent]:
    with pool.transaction() as session:
        return session.scalars(
            select(AuditEvent).filter_by(provision_id=provision.id).order_by(AuditEvent.id)
        ).all()


def with_details(provision: Provision) -> Provision:
    if provision.what_is_pruned:
        raise Pruned(provision.what_is_pruned)
    return provision


def uploaded_file(provision: Provision) -> str:
    """Its key in the store."""
    if not provision.file_key:
        raise NotFound(say("Provision {id} has no file.", id=provision.id))
    if provision.file_pruned_at:
        raise Pruned(say("The file of provision {id} is no longer kept.", id=provision.id))
    return upload_key(provision.file_key)
