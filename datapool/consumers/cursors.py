"""A cursor of the change feed: a place in it, whose feed it is, and how far the feed reached then."""

import re
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from datapool.accounts.actors import Actor
from datapool.database import MAX_ID
from datapool.errors import CursorGone, PoolError
from datapool.master.positions import ORIGIN, TICK, Position, horizon, last_position, positions

_CURSOR = re.compile(r"([a-z][0-9]{0,10})((?:-[0-9]{1,18}){6})")
_START_AGAIN = (
    "Drop your copy and start again: read the feed without a cursor, "
    "or load an export and go on from its cursor."
)


class Place(NamedTuple):
    """Where reading goes on. Places sort in the feed's order."""

    position: int
    # While a new reader gets MASTER as it was at this position, the supplier that it is at. Else 0.
    supplier_id: int = 0
    # Of a reset: 0 is the item itself, 1 the products and 2 the articles.
    step: int = 0
    # The last that was given in this step.
    record_id: int = 0


def cursor_at(actor: Actor, place: Place, end: Position) -> str:
    return "-".join(map(str, (_reader(actor), *place, *_mark(end))))


def place_of(connection: Connection, actor: Actor, cursor: str | None) -> Place:
    """Without a cursor, reading starts with the first publication or, once that is pruned, with MASTER."""
    start = Place(horizon(connection), supplier_id=1)
    if cursor is None:
        # Not at the horizon, which would move on under a reader that takes more than a day.
        return start._replace(position=last_position(connection).id) if start.position else start
    parts = _CURSOR.fullmatch(cursor)
    numbers = [int(one) for one in parts[2].split("-")[1:]] if parts else []
    if not parts or max(*numbers[:3], numbers[4]) > MAX_ID:
        raise PoolError("The parameter cursor is not valid. Pass a next_cursor of the feed as it was given.")
    place, (end, time) = Place(*numbers[:4]), numbers[4:]
    if parts[1] != _reader(actor):
        raise CursorGone(f"This cursor is of another company's feed. {_START_AGAIN}")
    # A position's time tells pools apart, and a database from its backup that has gone another way.
    at = connection.scalar(select(positions.c.at).filter_by(id=end)) or ORIGIN.at
    if place > Place(end + 1) or _mark(Position(end, at)) != (end, time) or (end and not time):
        raise CursorGone(f"This cursor is of another pool, or newer than this pool's data. {_START_AGAIN}")
    if place < start:
        raise CursorGone(f"The changes since this cursor are no longer kept. {_START_AGAIN}")
    return place


def position_in(cursor: str) -> int:
    """Of the first change that its reader lacks."""
    return int(cursor.split("-")[1])


def unseen_from(cursor: str) -> datetime:
    """For one that the pool has stored: whatever was committed after it was given has at least this time."""
    return ORIGIN.at + (int(cursor.rpartition("-")[2]) + 1) * TICK


def _mark(position: Position) -> tuple[int, int]:
    return position.id, (position.at - ORIGIN.at) // TICK


def _reader(actor: Actor) -> str:
    if actor.is_operator:
        return "o"
    return f"s{actor.supplier_id}" if actor.may_upload else f"c{actor.consumer_id or 0}"
