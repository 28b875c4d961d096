"""RQ workers and their jobs. A job only says where to look: PostgreSQL knows what is due."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from redis.client import Pipeline
from rq import SimpleWorker, worker_registration

from datapool.exports import sending as exporting
from datapool.outages import is_outage
from datapool.outbound import scheduler
from datapool.pool import Pool, QueueName
from datapool.provisions import fetching, lane
from datapool.provisions.notices import send_notice
from datapool.reports import outbox
from datapool.retention import pruning
from datapool.service.crew import Crew
from datapool.webhooks import sending

log = logging.getLogger(__name__)

# The kinds of scheduled job.
SCHEDULED = [fetching.JOB, exporting.JOB]

CREWS: dict[QueueName, Crew] = {
    "schedules": Crew(
        8, scheduler.unattended, partial(scheduler.run, jobs=SCHEDULED, send_notice=send_notice)
    ),
    "webhooks": Crew(16, sending.unattended, sending.send_due),
    "pruning": Crew(1, pruning.unattended, pruning.prune_if_due),
}

_pool: ContextVar[Pool] = ContextVar("pool")


def work_lanes(supplier_id: int) -> None:
    try:
        with _waiting_out_outages("A lane"):
            lane.advance(_pool.get(), supplier_id, patient=True)
    except SystemExit:
        log.warning("The stop has cut a provision short. The next worker begins it anew.")
    # A delivery holds its pieces in a cycle, and by itself the collector comes by only every few jobs.
    gc.collect()


def work_mail() -> None:
    with _waiting_out_outages("Mail"):
        outbox.send_due(_pool.get())


def work_schedules() -> None:
    _start_crew("schedules")


def work_webhooks() -> None:
    _start_crew("webhooks")


def work_pruning() -> None:
    _start_crew("pruning")


@contextmanager
def _waiting_out_outages(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_outage(error):
            raise
        log.warning("%s waits for a server or a disk: %s", what, error)


def _start_crew(name: QueueName) -> None:
    pool = _pool.get()
    CREWS[name].start(pool, when_done=partial(pool.wake, name))


class _Worker(SimpleWorker):
    """Does not fork for each job, which keeps its connections and caches. One that dies is replaced."""

    # Between attempts to reach Redis again. RQ's own minute would keep lanes waiting after an outage.
    max_connection_wait_time = 2.0

    def subscribe(self) -> None:
        """The pool sends workers no commands, and the thread that listens for them holds up each stop."""

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ lists a worker only at its start, so after an emptied Redis the pool would seem to have none."""
        if not self.connection.sismember(self.redis_workers_keys, self.key):
            self.connection.hset(self.key, mapping=self.serialize())
            worker_registration.register(self)
        super().heartbeat(timeout, pipeline)


def run_worker(pool: Pool, name: QueueName) -> None:
    _pool.set(pool)
    queue = pool.queue(name)
    _Worker([queue], connection=pool.redis, serializer=queue.serializer).work(logging_level="WARNING")
    # Before the wait, which the supervisor's next signal may end.
    with _waiting_out_outages("A schedule"):
        scheduler.give_back_tries(pool)
    if name in CREWS:
        CREWS[name].finish(pool.settings.grace_seconds)


def sweep(pool: Pool) -> None:
    """Wake workers for what the clock made due, and for what a dead worker or an emptied Redis dropped."""
    if not pool.queue("lanes").count:
        for supplier_id in lane.unattended_lanes(pool):
            pool.wake("lanes", supplier_id)
    if not pool.queue("mail").count and outbox.is_due(pool):
        pool.wake("mail")
    for name, crew in CREWS.items():
        if not pool.queue(name).count and crew.unattended(pool):
            pool.wake(name)
