"""Wait for a provision to rest, and do its work here if no worker will."""

import time

from redis import RedisError
from rq import Worker

from datapool.accounts.actors import Actor
from datapool.database import now
from datapool.errors import PoolError
from datapool.pool import Pool
from datapool.provisions import lane
from datapool.provisions.models import Provision, State
from datapool.provisions.processing import Watcher
from datapool.provisions.queries import get_provision
from datapool.reports import outbox

POLL_SECONDS = 0.04
# A killed worker stays listed for minutes, and live ones may all be busy.
PATIENCE_SECONDS = 2


def follow(pool: Pool, actor: Actor, provision_id: int, watch: Watcher = lambda _: None) -> Provision:
    """Returns when it needs a person, is scheduled, has ended, or is queued behind one that rests."""
    alone, started = not has_workers(pool), time.monotonic()
    supplier_id = get_provision(pool, actor, provision_id).supplier_id
    while True:
        if alone or time.monotonic() - started > PATIENCE_SECONDS:
            if not lane.lacks_files(pool, supplier_id):
                lane.advance(pool, supplier_id, watch)
            elif alone:
                raise PoolError(
                    "This supplier's lane has an upload that is not in this process's file store. "
                    "Use the pool's own DATAPOOL_HOME and store, or start `datapool serve` there."
                )
            started = time.monotonic()
        lane_moves = lane.is_due(pool, supplier_id)
        provision = get_provision(pool, actor, provision_id)
        if provision.supplier.suspended_at or _rests(provision, lane_moves):
            break
        watch(provision)
        time.sleep(POLL_SECONDS)
    if alone:
        outbox.send_due(pool)
    return provision


def catch_up(pool: Pool, actor: Actor, provision_id: int) -> None:
    """Without workers, do what has become due in this provision's lane, or was left by a killed command."""
    supplier_id = get_provision(pool, actor, provision_id).supplier_id
    if lane.is_due(pool, supplier_id) and not has_workers(pool) and not lane.lacks_files(pool, supplier_id):
        lane.advance(pool, supplier_id)
        outbox.send_due(pool)


def _rests(provision: Provision, lane_moves: bool) -> bool:
    if provision.state == State.approved:
        return provision.publish_at is not None and provision.publish_at > now()
    return provision.state != State.processing and not (provision.state == State.queued and lane_moves)


def has_workers(pool: Pool) -> bool:
    try:
        return bool(Worker.count(queue=pool.queue("lanes")))
    except RedisError:
        return False
