"""Prometheus metrics. They are read from PostgreSQL and Redis, so each web process gives the same."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import THE_POOL
from datapool.consumers.cursors import position_in
from datapool.database import now
from datapool.master.positions import positions
from datapool.outbound.models import Schedule
from datapool.pool import Pool
from datapool.provisions import lane
from datapool.provisions.durations import BOUNDS, Step, durations
from datapool.provisions.models import Mail, Provision, State
from datapool.reports import operations
from datapool.retention.models import Pruning
from datapool.webhooks.models import Webhook, WebhookState
from datapool.webhooks.sending import is_behind


class Metrics(Collector):
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def collect(self) -> Iterator[Metric]:
        with self._pool.transaction() as session:
            for family in (_provisions, _durations, _mail, _webhooks, _schedules, _pruning):
                yield from family(session)
        yield from _workers(self._pool)


def _provisions(session: Session) -> Iterator[Metric]:
    counts = dict(session.execute(select(Provision.state, func.count()).group_by(Provision.state)).all())
    yield _gauges("provisions", "Provisions by state", "state", {one: counts.get(one, 0) for one in State})
    due, leased = lane.due_since(session), lane.leased_lanes(session)
    moments = {
        "true": [since for supplier_id, since in due.items() if supplier_id in leased],
        "false": [since for supplier_id, since in due.items() if supplier_id not in leased],
    }
    yield _gauges(
        "due_lanes",
        "Lanes with work that is due, by whether a process is at it",
        "attended",
        {attended: len(found) for attended, found in moments.items()},
    )
    yield _gauges(
        "oldest_due_provision_seconds",
        "How long the oldest work in those lanes has been due",
        "attended",
        {attended: _age(min(found, default=None)) for attended, found in moments.items()},
    )


def _durations(session: Session) -> Iterator[Metric]:
    family = HistogramMetricFamily(
        "datapool_step_duration_seconds", "How long staging runs and publications took", labels=["step"]
    )
    for step in get_args(Step):
        rows = session.execute(select(durations).filter_by(step=step)).all()
        buckets = [
            (str(float(most)).replace("inf", "+Inf"), sum(row.times for row in rows if row.bound <= most))
            for most in BOUNDS
        ]
        family.add_metric([step], buckets, sum(row.seconds for row in rows))
    yield family


def _mail(session: Session) -> Iterator[Metric]:
    unsent = select(func.count(), func.min(Mail.created_at)).where(Mail.due_at.is_not(None))
    count, oldest = session.execute(unsent).one()
    yield _gauge("unsent_mails", "Mails that are still to be sent", count)
    yield _gauge("oldest_unsent_mail_seconds", "How long the oldest of them has waited", _age(oldest))


def _webhooks(session: Session) -> Iterator[Metric]:
    states = [webhook.state for webhook in session.scalars(select(Webhook))]
    yield _gauges(
        "webhooks", "Webhooks by state", "state", {one: states.count(one) for one in get_args(WebhookState)}
    )
    cursors = session.scalars(select(Webhook.cursor).where(is_behind())).all()
    yield _gauge(
        "webhooks_behind", "Webhooks that are not suspended, and not at the feed's end", len(cursors)
    )
    first = select(positions.c.at).where(positions.c.id >= min(map(position_in, cursors), default=0))
    oldest = session.scalar(first.order_by(positions.c.id).limit(1)) if cursors else None
    yield _gauge("webhook_lag_seconds", "The age of the oldest change that one of them awaits", _age(oldest))


def _schedules(session: Session) -> Iterator[Metric]:
    active = Schedule.due_at.is_not(None) & Schedule.owner_is_active()
    failing = select(Schedule.kind, func.count().filter(active, Schedule.failures > 0))
    counts = dict(session.execute(failing.group_by(Schedule.kind)).all())
    yield _gauges("failing_schedules", "Schedules whose last run failed", "kind", counts)
    oldest = session.scalar(select(func.min(Schedule.due_at)).where(active))
    yield _gauge("oldest_due_schedule_seconds", "How long a schedule's run has been due", _age(oldest))


def _pruning(session: Session) -> Iterator[Metric]:
    at = session.scalar(select(Pruning.finished_at))
    yield _gauge("pruned_timestamp_seconds", "When pruning last finished", at.timestamp() if at else 0)


def _workers(pool: Pool) -> Iterator[Metric]:
    try:
        queues = operations.queues(pool, THE_POOL)
    except RedisError:
        queues = []
    yield _gauge("redis_up", "Whether Redis answers", bool(queues))
    yield _gauges("workers", "Workers by queue", "queue", {one.name: one.workers for one in queues})
    yield _gauges("queued_jobs", "Jobs that await a worker", "queue", {one.name: one.jobs for one in queues})


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"datapool_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"datapool_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family


def _age(moment: datetime | None) -> float:
    return max(0, (now() - moment).total_seconds()) if moment else 0
