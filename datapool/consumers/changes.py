"""The change feed: whoever replays it holds exactly what they may see of MASTER."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from datapool.accounts.actors import Actor
from datapool.consumers.cursors import Place, cursor_at, place_of
from datapool.consumers.events import Change, ChangeFilter, as_changes
from datapool.consumers.scans import in_index_order, scan_of
from datapool.consumers.stretches import stretches_from
from datapool.errors import CursorGone
from datapool.master.positions import last_position
from datapool.pool import Pool

__all__ = [
    "Change",
    "ChangeFilter",
    "ChangePage",
    "CursorGone",
    "Snapshot",
    "current_cursor",
    "read_changes",
    "snapshot",
]

EVERYTHING = ChangeFilter()
# A page looks at this many records at most, so it takes no longer where few of them match.
MAX_SCANNED = 5_000


class ChangePage(NamedTuple):
    items: list[Change]
    # Always there to go on with.
    next_cursor: str
    # False at the end of the feed. Before it, a page may be short or even empty.
    has_more: bool


class Snapshot:
    """MASTER, the feed and the actor's access at one moment. Any select on `connection` sees the same."""

    def __init__(self, pool: Pool, actor: Actor, connection: Connection) -> None:
        self.pool, self.actor, self.connection = pool, actor, connection
        self._end = last_position(connection)
        # From here the feed gives exactly what this snapshot lacks.
        self.cursor = cursor_at(actor, Place(self._end.id + 1), self._end)

    def page(self, cursor: str | None, limit: int, only: ChangeFilter = EVERYTHING) -> ChangePage:
        items: list[Change] = []
        place = place_of(self.connection, self.actor, cursor)
        if place.position <= self._end.id:
            place = self._fill(items, place, limit, only)
        return ChangePage(items, cursor_at(self.actor, place, self._end), place.position <= self._end.id)

    def _fill(self, items: list[Change], place: Place, limit: int, only: ChangeFilter) -> Place:
        """Returns where the next page begins."""
        stretches, beyond = stretches_from(self.connection, self.actor, place, self._end.id, only)
        url, window = self.pool.settings.url, MAX_SCANNED
        with in_index_order(self.connection):
            for stretch in stretches:
                place = max(place, stretch.start)
                if len(items) == limit:
                    return place
                if not stretch.run_id:
                    items.append(Change("supplier", "reset", stretch.supplier))
                    continue
                scan = scan_of(stretch, self.actor, only)
                given = stretch._asdict() | {"after": place.record_id, "window": window}
                rows = self.connection.execute(scan.rows, given | {"limit": limit - len(items)}).all()
                items += as_changes(rows, url, stretch.supplier, stretch.supplier_name)
                if len(items) == limit:
                    return place._replace(record_id=rows[-1].record_id)
                scanned, last_id = self.connection.execute(scan.extent, given).one()
                if scanned == window:
                    return place._replace(record_id=last_id)
                window -= scanned
        return beyond


@contextmanager
def snapshot(pool: Pool, actor: Actor) -> Iterator[Snapshot]:
    with pool.engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
        yield Snapshot(pool, actor, connection)


def read_changes(
    pool: Pool, actor: Actor, cursor: str | None, limit: int = 100, only: ChangeFilter = EVERYTHING
) -> ChangePage:
    """Without a cursor it starts from nothing. Raises `CursorGone` for one that cannot be served."""
    with snapshot(pool, actor) as now:
        return now.page(cursor, limit, only)


def current_cursor(pool: Pool, actor: Actor) -> str:
    with snapshot(pool, actor) as now:
        return now.cursor
