"""A supplier's lane: whatever is due in it is done by the one process that holds its lease."""

import logging
from contextlib import closing
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import ColumnElement, DateTime, Select, bindparam, case, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from datapool.accounts.actors import THE_POOL
from datapool.accounts.companies import is_suspended
from datapool.accounts.models import Supplier
from datapool.database import LANE_LOCK, now
from datapool.errors import Conflict
from datapool.leases import lease, leased
from datapool.logs import about
from datapool.outages import is_outage
from datapool.pool import Connections, Pool
from datapool.provisions.durations import timed
from datapool.provisions.interruptions import excusing
from datapool.provisions.models import ENDED, HOLDS_LANE, STALLED, UNDECIDED, Provision, State
from datapool.provisions.opening import Fatal, opened, read_through
from datapool.provisions.processing import Watcher, fail, process
from datapool.provisions.publishing import publish
from datapool.provisions.review import drop
from datapool.provisions.states import notify
from datapool.storage.identity import require_own_store
from datapool.storage.uploads import upload_key

log = logging.getLogger(__name__)

# From an outage to the next try.
RETRY_AFTER = timedelta(seconds=5)
REMIND_AFTER = timedelta(days=7)
LAPSE_AFTER = timedelta(days=14)


def advance(pool: Pool, supplier_id: int, watch: Watcher = lambda _: None, patient: bool = False) -> None:
    """Returns when nothing is due, or at once if another process is at it. A worker is `patient`."""
    # Looking again after letting go catches work whose own wake-up found the lease taken.
    while is_due(pool, supplier_id):
        with lease(pool, LANE_LOCK, supplier_id) as session:
            if session is None:
                return
            while provision := _next_due(session, supplier_id):
                try:
                    with about(**provision.in_log):
                        _step(pool, session, provision, watch, patient)
                        session.commit()
                except Conflict:
                    session.rollback()  # A person was quicker.
                pool.wake("mail")
            # Closing would roll back, which makes psycopg forget the statements that it has prepared.
            session.commit()


def _step(pool: Pool, session: Session, provision: Provision, watch: Watcher, patient: bool) -> None:
    # Held, so that nothing is published or lapses once a suspension has been confirmed.
    if provision.state in (State.approved, *UNDECIDED) and is_suspended(
        session, provision.supplier_id, hold=True
    ):
        return
    if provision.state == State.approved:
        watch(provision)
        with timed(session, "publishing"):
            publish(pool, session, provision)
        pool.wake("webhooks")
    elif provision.state in UNDECIDED and provision.state_since <= now() - LAPSE_AFTER:
        drop(session, THE_POOL, provision, "lapsed")
    elif provision.state in UNDECIDED:
        provision.reminded = True
        notify(session, provision, "reminder")
    else:
        # While the store is down or not mounted, nothing begins.
        if provision.file_key and not pool.store.find(upload_key(provision.file_key)):
            require_own_store(pool)
        with excusing(pool, session, provision, patient):
            if provision.state == State.queued and provision.supplier.supersede and not provision.format:
                _supersede(pool, session, provision)
            else:
                _attempt(pool, session, provision, watch)
            session.commit()


def _attempt(pool: Pool, session: Session, provision: Provision, watch: Watcher) -> None:
    attempts = provision.attempts
    try:
        with timed(session, "staging"):
            process(pool, session, provision, watch)
    except Exception as error:
        if isinstance(error, Conflict) or is_outage(error):
            raise
        session.rollback()
        if provision.attempts == attempts:
            raise
        # It is still due, and `process` gives up after a few attempts.
        log.exception("Processing provision %s broke off", provision.id)


def _supersede(pool: Pool, session: Session, provision: Provision) -> None:
    """Only a complete file that can be read to its end replaces those before it."""
    # Having a format marks it as looked at, also if looking kills this process.
    provision.format = "unknown"
    session.commit()
    earlier = select(Provision).filter_by(channel_id=provision.channel_id).where(Provision.id < provision.id)
    unapproved = earlier.where(Provision.state.in_([State.queued, *UNDECIDED]))
    # No file takes the place of changed attributes.
    unapproved = unapproved.filter_by(cleared_attributes=None)
    if not session.scalar(select(unapproved.exists())):
        return
    try:
        with (
            closing(Connections(pool)) as connections,
            opened(pool, session, provision, connections.own, {}) as delivery,
        ):
            if delivery.type != "complete":
                return
            read_through(delivery, pool.settings.cores)
    except Fatal as fatal:
        fail(pool, session, provision, fatal.finding)
        return
    for other in session.scalars(unapproved.with_for_update(of=Provision, key_share=True)).all():
        drop(session, THE_POOL, other, "superseded")


def _ago(age: timedelta) -> ColumnElement[datetime]:
    """From the moment at which the query runs."""
    return bindparam(None, callable_=lambda: now() - age, type_=DateTime(timezone=True))


@cache
def _due() -> Select[Provision]:
    """Built once, since that takes far longer than running it."""
    holder = aliased(Provision)
    taken = exists().where(holder.supplier_id == Provision.supplier_id, holder.state.in_(HOLDS_LANE))
    may_supersede = Provision.format.is_(None) & Provision.supplier.has(Supplier.supersede)
    undecided = Provision.state.in_(UNDECIDED)
    rested = Provision.progress.is_distinct_from(STALLED) | (Provision.state_since <= _ago(RETRY_AFTER))
    due = or_(
        (Provision.state == State.processing) & rested,
        (Provision.state == State.queued) & (~taken | may_supersede),
        (Provision.state == State.approved) & (Provision.publish_at <= _ago(timedelta())),
        undecided & ~Provision.reminded & (Provision.state_since <= _ago(REMIND_AFTER)),
        undecided & (Provision.state_since <= _ago(LAPSE_AFTER)),
    )
    return select(Provision).where(Provision.supplier.has(Supplier.suspended_at.is_(None)), due)


@cache
def _first_due() -> Select[Provision]:
    in_lane = _due().where(Provision.supplier_id == bindparam("supplier"))
    return in_lane.order_by(Provision.state == State.queued, Provision.id).limit(1)


@cache
def _any_due() -> Select[bool]:
    return select(_first_due().exists())


def _next_due(session: Session, supplier_id: int) -> Provision | None:
    session.expunge_all()
    return session.scalar(_first_due(), {"supplier": supplier_id})


def is_due(pool: Pool, supplier_id: int) -> bool:
    with pool.transaction() as session:
        return bool(session.scalar(_any_due(), {"supplier": supplier_id}))


def lacks_files(pool: Pool, supplier_id: int) -> bool:
    """Whether an upload that awaits processing lies in another store than this process's."""
    waiting = select(Provision.file_key).filter_by(supplier_id=supplier_id)
    with pool.transaction() as session:
        keys = session.scalars(waiting.where(Provision.state.in_([State.queued, State.processing])))
        return any(key and not pool.store.find(upload_key(key)) for key in keys)


def unattended_lanes(pool: Pool) -> set[int]:
    """The suppliers with work that is due, and nobody at it."""
    with pool.transaction() as session:
        due = set(session.scalars(_due().with_only_columns(Provision.supplier_id)))
        return due and due - leased_lanes(session)


def due_since(session: Session) -> dict[int, datetime]:
    """By supplier with work that is due. Time spent behind another provision does not count."""
    since = case(
        (Provision.state == State.approved, Provision.publish_at),
        (Provision.state.in_(UNDECIDED) & Provision.reminded, Provision.state_since + LAPSE_AFTER),
        (Provision.state.in_(UNDECIDED), Provision.state_since + REMIND_AFTER),
        else_=Provision.state_since,
    )
    ended = aliased(Provision)
    freed = select(func.max(ended.state_since)).where(
        ended.supplier_id == Provision.supplier_id, ended.state.in_(ENDED), ended.run_id.is_not(None)
    )
    lanes = _due().with_only_columns(
        Provision.supplier_id, func.greatest(func.min(since), freed.scalar_subquery())
    )
    return dict(session.execute(lanes.group_by(Provision.supplier_id)).all())


def leased_lanes(session: Session) -> set[int]:
    return set(session.scalars(leased(LANE_LOCK)))
