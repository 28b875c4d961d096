"""An export that somebody waits for."""

import re
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import chain

from msgspec.structs import replace

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers.catalogue import require_suppliers
from datapool.consumers.changes import snapshot
from datapool.errors import QueueFull
from datapool.exports import formats
from datapool.exports.log import logged
from datapool.exports.models import Export, SavedSelection
from datapool.exports.selections import Selection
from datapool.pool import Pool

# Each takes one of a web process's few threads for as long as it lasts.
MAX_AT_ONCE, MAX_OF_A_COMPANY = 4, 2

_running: list[tuple[int | None, int | None]] = []
_counting = threading.Lock()


class Download:
    """It has begun, so whatever refuses it has been raised. Close it, also if it is not read."""

    def __init__(
        self, pool: Pool, actor: Actor, selection: Selection, saved: SavedSelection | None = None
    ) -> None:
        self.format = formats.format_of(selection)
        self._blocks = self._make(pool, actor, selection, saved)
        self._first = next(self._blocks)

    def _make(
        self, pool: Pool, actor: Actor, selection: Selection, saved: SavedSelection | None
    ) -> Generator[bytes]:
        name = saved.name if saved else selection.suppliers[0] if len(selection.suppliers) == 1 else "export"
        with _a_turn(actor), snapshot(pool, saved.reader if saved else actor) as now:
            self.export = Export(
                supplier_id=actor.supplier_id, consumer_id=actor.consumer_id, cursor=now.cursor
            )
            self.export.made_by, self.export.selection_id = actor.name, saved.id if saved else None
            self.export.file_name = f"{file_stem(name)}.{self.format.suffix}"
            with logged(pool, self.export) as losses:
                yield from formats.blocks(formats.content_of(now, selection), selection, losses)

    def __iter__(self) -> Iterator[bytes]:
        return chain([self._first], self._blocks)

    def close(self) -> None:
        self._blocks.close()


def checked(pool: Pool, actor: Actor, selection: Selection) -> Selection:
    """A supplier's selection names that supplier, so its catalogue is one file and no archive."""
    formats.check(selection)
    with pool.transaction() as session:
        require_suppliers(session, actor, selection.suppliers)
        own = [session.get_one(Supplier, actor.supplier_id).code] if actor.supplier_id else []
    return replace(selection, suppliers=list(dict.fromkeys(selection.suppliers)) or own)


def file_stem(name: str) -> str:
    return "-".join(re.findall("[a-z0-9_]+", name.lower())) or "export"


@contextmanager
def _a_turn(actor: Actor) -> Iterator[None]:
    company = actor.supplier_id, actor.consumer_id
    with _counting:
        if len(_running) >= MAX_AT_ONCE or _running.count(company) >= MAX_OF_A_COMPANY:
            raise QueueFull("Too many exports are being downloaded at once. Try again when one has ended.")
        _running.append(company)
    try:
        yield
    finally:
        _running.remove(company)
