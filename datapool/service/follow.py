"""Wait for a provision to rest, and do its work here if no worker will."""

import time

from redis import RedisError
from rq import Worker

from datapool.accounts.actors import Actor
from datapool.database import now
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
    alone, started = not _has_workers(pool), time.monotonic()
    supplier_id = get_provision(pool, actor, provision_id).supplier_id
    while True:
        if alone or time.monotonic() - started > PATIENCE_SECONDS:
            lane.advance(pool, supplier_id, watch)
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


def _rests(provision: Provision, lane_moves: bool) -> bool:
    if provision.state == State.approved:
        return provision.publish_at is not None and provision.publish_at > now()
    return provision.state != State.processing and not (provision.state == State.queued and lane_moves)


def _has_workers(pool: Pool) -> bool:
    try:
        return bool(Worker.count(queue=pool.queue("lanes")))
    except RedisError:
        return False
