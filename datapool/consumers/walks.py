"""A walk through the pages of a list, and the watermark from which the next walk misses nothing.

Pages are read at different moments, so the watermark is fixed before the first and travels in the cursor.
"""

from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, Select, func, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.access import Grant
from datapool.consumers.catalogue import Query, supplier_named
from datapool.master.positions import ORIGIN, TICK, last_restore
from datapool.pool import Pool
from datapool.provisions.models import Publication

CURSOR_PATTERN = r"^[0-9]{1,18}-[0-9]{1,17}$"


class Walk(NamedTuple):
    # The last pool id that was given.
    after: int
    watermark: datetime
    # Codes of the suppliers whose records the actor must drop first, as its access has changed.
    resets: list[str]
    # A restored pool cannot name the suppliers that it has lost, or that it hides again.
    reset_all: bool = False

    def cursor_after(self, record_id: int | None) -> str | None:
        return f"{record_id}-{(self.watermark - ORIGIN.at) // TICK}" if record_id else None


def walk_at(pool: Pool, actor: Actor, query: Query, cursor: str | None) -> Walk:
    """Call this before reading the page. A cursor matches `CURSOR_PATTERN`."""
    if cursor:
        after, ticks = map(int, cursor.split("-"))
        return Walk(after, ORIGIN.at + ticks * TICK, [])
    with pool.reading() as connection:
        last, restored = connection.execute(_last_event_and_restore(actor)).one()
        reset_all = bool(restored and query.modified_since and restored >= query.modified_since)
        return Walk(0, last.astimezone(UTC) + TICK, _resets(connection, actor, query), reset_all)


@lru_cache(maxsize=256)
def _last_event_and_restore(actor: Actor) -> Select[datetime, datetime]:
    """What is committed later has a later time. What the actor may not see does not count."""
    seen = select(Publication.published_at).where(*access.concerning(actor))
    published = seen.order_by(Publication.id.desc()).limit(1).scalar_subquery()
    reset = select(func.max(Grant.changed_at)).where(access.grants_to(actor)).scalar_subquery()
    return select(func.greatest(published, reset, last_restore(), ORIGIN.at), last_restore())


def _resets(connection: Connection, actor: Actor, query: Query) -> list[str]:
    if not query.modified_since:
        return []
    codes = select(Supplier.code).where(Supplier.id.in_(access.reset_since(actor, query.modified_since)))
    if query.supplier is not None:
        codes = codes.where(Supplier.id == supplier_named(query.supplier))
    return list(connection.scalars(codes.order_by(Supplier.code)))
