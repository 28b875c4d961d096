"""What the pool is doing now, for its operator: the lanes, the workers and their queues."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, get_args

from rq import Worker
from rq.serializers import JSONSerializer
from sqlalchemy import func, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.pool import Pool, QueueName
from datapool.provisions.lane import leased_lanes
from datapool.provisions.models import ENDED, Mail, Provision, Publication, State


@dataclass
class Lane:
    supplier: Supplier
    last_published: datetime | None
    # A process has its lease.
    attended: bool
    holder: Provision | None = None
    queued: list[Provision] = field(default_factory=list)


class QueueState(NamedTuple):
    name: QueueName
    jobs: int
    # Kept for a day.
    broken_jobs: int
    workers: int


class WorkerState(NamedTuple):
    host: str | None
    process: int | None
    queues: list[str]
    busy: bool
    started_at: datetime | None
    heard_at: datetime | None
    jobs_done: int


def lanes(pool: Pool, actor: Actor) -> list[Lane]:
    """Those in use come first."""
    actor.require_operator()
    latest = select(func.max(Publication.published_at)).where(Publication.supplier_id == Supplier.id)
    with pool.transaction() as session:
        leased = leased_lanes(session)
        unfinished = select(Provision).where(Provision.state.not_in(ENDED)).order_by(Provision.id)
        provisions = session.scalars(unfinished).all()
        suppliers = session.execute(select(Supplier, latest.scalar_subquery()).order_by(Supplier.name))
        found = {one.id: Lane(one, published, one.id in leased) for one, published in suppliers}
    for provision in provisions:
        if provision.state == State.queued:
            found[provision.supplier_id].queued.append(provision)
        else:
            found[provision.supplier_id].holder = provision
    return sorted(found.values(), key=lambda lane: not (lane.holder or lane.queued))


def queues(pool: Pool, actor: Actor) -> list[QueueState]:
    actor.require_operator()
    found = {name: pool.queue(name) for name in get_args(QueueName)}
    return [
        QueueState(
            name, one.count, one.failed_job_registry.get_job_count(cleanup=False), Worker.count(queue=one)
        )
        for name, one in found.items()
    ]


def workers(pool: Pool, actor: Actor) -> list[WorkerState]:
    actor.require_operator()
    found = Worker.all(connection=pool.redis, serializer=JSONSerializer)
    return [
        WorkerState(
            host=one.hostname,
            process=one.pid,
            queues=one.queue_names(),
            busy=one.get_state() == "busy",
            started_at=one.birth_date,
            heard_at=one.last_heartbeat,
            jobs_done=one.successful_job_count,
        )
        for one in sorted(found, key=lambda one: (one.queue_names(), one.pid or 0))
    ]


def unsent_mails(pool: Pool, actor: Actor) -> int:
    actor.require_operator()
    with pool.transaction() as session:
        return session.scalar(select(func.count()).where(Mail.due_at.is_not(None))) or 0
