"""The ways into a lane: an uploaded file, the reverse of a published provision, or changed attributes."""

import re
import shutil
from contextlib import closing
from datetime import datetime
from typing import BinaryIO

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import channels_of, find_channel
from datapool.accounts.companies import find_supplier, require_active
from datapool.accounts.models import DEFAULT_CHANNEL, Channel, Supplier
from datapool.errors import Conflict, PoolError, Pruned, QueueFull
from datapool.formats.delivery import ProvisionType
from datapool.phrases import say
from datapool.pool import Pool
from datapool.provisions.models import UNDECIDED, Provision, State
from datapool.provisions.queries import load
from datapool.provisions.states import move, note_state
from datapool.storage.identity import require_own_store
from datapool.storage.store import INCOMING
from datapool.storage.uploads import Arrival, Upload, upload_key


class KeyReused(PoolError):
    """An idempotency key that came with another delivery before."""


class _Repeat(PoolError):
    """Refuses the file, and ends the transaction before the two files are compared."""

    def __init__(self, earlier: Provision) -> None:
        self.earlier = earlier


def submit_file(
    pool: Pool,
    actor: Actor,
    supplier: str,
    file: BinaryIO,
    name: str,
    overruled: ProvisionType | None = None,
    channel: str = DEFAULT_CHANNEL,
) -> Provision:
    with closing(Upload(pool.settings)) as upload:
        shutil.copyfileobj(file, upload.file, 1 << 20)
        return submit(pool, actor, supplier, upload, name, overruled, channel)


def admit(
    pool: Pool,
    actor: Actor,
    supplier: str,
    channel: str = DEFAULT_CHANNEL,
    idempotency_key: str | None = None,
) -> None:
    """Refuses what `submit` would refuse whatever the file, so that it need not be sent first."""
    actor.require_uploader()
    with pool.transaction() as session:
        supplier_id = find_channel(session, actor, supplier, channel).supplier_id
        if not _sent_before(session, supplier_id, idempotency_key):
            require_active(session, supplier_id)
            _require_room(pool, session, supplier_id)


def submit(
    pool: Pool,
    actor: Actor,
    supplier: str,
    upload: Arrival,
    name: str,
    overruled: ProvisionType | None = None,
    channel: str = DEFAULT_CHANNEL,
    idempotency_key: str | None = None,
) -> Provision:
    """Once this returns, the file is stored and its provision is queued. A repeat gives the first again."""
    actor.require_uploader()
    require_own_store(pool)
    try:
        with upload.keep() as size, pool.transaction() as session:
            take_turns(session, find_supplier(session, actor, supplier).id)
            found = find_channel(session, actor, supplier, channel)
            if earlier := _sent_before(session, found.supplier_id, idempotency_key):
                session.expunge_all()  # Or the rollback would expire it.
                raise _Repeat(earlier)
            provision = Provision(supplier_id=found.supplier_id, channel_id=found.id, type=overruled)
            provision.file_name, provision.file_key, provision.file_size = plain_name(name), upload.key, size
            provision.idempotency_key, provision.chosen_type = idempotency_key, overruled
            _enqueue(pool, session, actor, provision)
    except _Repeat as repeat:
        return _if_same(pool, repeat.earlier, upload, channel, overruled)
    pool.wake("lanes", provision.supplier_id)
    return provision


def restore(pool: Pool, actor: Actor, provision_id: int) -> Provision:
    actor.require_uploader()
    with pool.transaction() as session:
        # Locked, so that pruning either sees this restore or has been seen.
        published = load(session, actor, provision_id, lock=True)
        if published.state != State.published:
            raise Conflict(
                say(
                    "Provision {id} is {state}. Only a published one can be restored.",
                    id=provision_id,
                    state=say(published.state),
                )
            )
        if published.pruned_at:
            raise Pruned(
                say("Provision {id} cannot be restored: what it replaced is no longer kept.", id=provision_id)
            )
        provision = Provision(supplier_id=published.supplier_id, channel_id=published.channel_id)
        provision.type, provision.format, provision.restores_id = "mutation", "restore", published.id
        take_turns(session, provision.supplier_id)
        _enqueue(pool, session, actor, provision)
    pool.wake("lanes", provision.supplier_id)
    return provision


def queue_recalculation(
    pool: Pool, session: Session, actor: Actor, supplier_id: int, cleared: list[str]
) -> Provision:
    """It takes over from earlier ones that are not approved, since those go by outdated rules."""
    take_turns(session, supplier_id)
    outdated = select(Provision).where(
        Provision.supplier_id == supplier_id,
        Provision.cleared_attributes.is_not(None),
        Provision.state.in_([State.queued, *UNDECIDED]),
    )
    for other in session.scalars(outdated.with_for_update(of=Provision, key_share=True)).all():
        cleared = [*cleared, *(other.cleared_attributes or ())]
        move(
            session, actor, other, State.rejected, "superseded", mail=False, reason="superseded", dropped=True
        )
    provision = Provision(supplier_id=supplier_id, channel_id=channels_of(session, supplier_id)[0].id)
    provision.type, provision.format, provision.cleared_attributes = (
        "mutation",
        "attributes",
        sorted(set(cleared)),
    )
    _enqueue(pool, session, actor, provision)
    return provision


def remove_abandoned(pool: Pool, before: datetime) -> None:
    """The uploads that killed processes have left."""
    for stored in pool.store.list(INCOMING):
        if stored.modified < before:
            key = stored.key.removeprefix(f"{INCOMING}/")
            used = exists().where(Provision.file_key == key) | exists().where(Channel.sample_key == key)
            with pool.transaction() as session:
                if not session.scalar(select(used)):
                    pool.store.delete(upload_key(key))
            pool.store.delete(stored.key)


def take_turns(session: Session, supplier_id: int) -> None:
    """An upload must see the key and the place in the queue of one that it races, and a changed channel."""
    session.execute(select(Supplier.id).filter_by(id=supplier_id).with_for_update(key_share=True))


def _sent_before(session: Session, supplier_id: int, key: str | None) -> Provision | None:
    query = select(Provision).filter_by(supplier_id=supplier_id, idempotency_key=key)
    return session.scalar(query) if key else None


def _if_same(
    pool: Pool, earlier: Provision, upload: Arrival, channel: str, chosen: ProvisionType | None
) -> Provision:
    if earlier.file_pruned_at:
        raise KeyReused(
            f"This idempotency key made provision {earlier.id}, whose file is no longer kept. "
            "Give each delivery a key of its own."
        )
    same_choices = (earlier.channel.name, earlier.chosen_type) == (channel, chosen)
    if not (same_choices and earlier.file_key and upload.equals(earlier.file_key)):
        raise KeyReused(
            f"This idempotency key made provision {earlier.id}, from another file, type or channel. "
            "Give each delivery a key of its own."
        )
    return earlier


def _require_room(pool: Pool, session: Session, supplier_id: int) -> None:
    most = pool.settings.max_queued_provisions
    queued = select(func.count()).where(Provision.supplier_id == supplier_id, Provision.state == State.queued)
    if session.scalars(queued).one() >= most:
        raise QueueFull(
            say(
                "The queue is full: the limit is {most:,} queued provisions for one supplier. Approve, "
                "reject or withdraw earlier ones, then send this again.",
                most=most,
            )
        )


def _enqueue(pool: Pool, session: Session, actor: Actor, provision: Provision) -> None:
    _require_room(pool, session, provision.supplier_id)
    require_active(session, provision.supplier_id)
    provision.uploaded_by, provision.uploader_email = actor.name, actor.email
    session.add(provision)
    session.flush()
    session.refresh(provision)
    if provision.file_key:
        provision.stored_parameters = provision.channel.parameters
    note_state(session, actor, provision, State.queued, provision.title)


def plain_name(name: str) -> str:
    last = re.split(r"[/\\]", name)[-1]
    return "".join(filter(str.isprintable, last)).strip()[-200:] or "upload"
