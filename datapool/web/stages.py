"""Where a provision is in its life, as its page shows it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from datapool.accounts.models import AuditEvent
from datapool.database import now
from datapool.phrases import mark, say
from datapool.pool import Pool
from datapool.provisions.models import Provision, State
from datapool.provisions.queries import waits_for
from datapool.translations import tell, translated

_USUAL_WAY = (State.queued, State.processing, State.staged, State.approved, State.published)


class Step(NamedTuple):
    state: State
    position: Literal["past", "present", "future"]
    at: datetime | None


class Activity(msgspec.Struct):
    """What the pool is doing for a provision. Without a total, it cannot say how far it is."""

    text: str
    done: int = 0
    total: int = 0
    waits_for: int | None = None


def steps(provision: Provision, events: Sequence[AuditEvent]) -> list[Step]:
    reached = {event.action: event.at for event in events}
    way = list(_USUAL_WAY)
    if provision.state == State.waiting:
        way.insert(way.index(State.staged), State.waiting)
    elif provision.state not in way:
        way = [*(state for state in way if state in reached), provision.state]
    here = way.index(provision.state)
    return [
        *(Step(state, "past", reached.get(state)) for state in way[:here]),
        Step(provision.state, "present", provision.state_since),
        *(Step(state, "future", None) for state in way[here + 1 :]),
    ]


def activity(pool: Pool, provision: Provision) -> Activity | None:
    """None while it needs a person, is scheduled, or has ended."""
    if ahead := waits_for(pool, provision):
        text = tell("Waiting for provision {id}, which is {state}", id=ahead[0].id, state=say(ahead[0].state))
        if len(ahead) > 1:
            text = tell("{waiting}, and for {count:,} more", waiting=text, count=len(ahead) - 1)
        return Activity(text, waits_for=ahead[0].id)
    if provision.state == State.queued:
        return Activity(tell("Waiting for a worker"))
    if provision.state == State.processing:
        progress = provision.progress or {"step": mark("Reading the file"), "done": 0, "total": 0}
        return Activity(translated(progress["step"]), progress["done"], progress["total"])
    if provision.state == State.approved and provision.publish_at and provision.publish_at <= now():
        return Activity(tell("Publishing"))
    return None


def has_report(provision: Provision) -> bool:
    return bool(provision.run and provision.run.finished_at) and provision.state != State.failed
