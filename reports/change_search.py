"""Finding the changes that match the filters, in a bounded time however large the run is."""

import time
from typing import NamedTuple

from sqlalchemy import BigInteger, Select, and_, func, literal, literal_column, select, true

from datapool.consumers.scans import in_index_order
from datapool.master.tables import versions
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.summary import OUTCOMES, Summary
from datapool.records.words import words

# No index helps a search for words, since it would slow every load. So a run is read a stretch at a time.
STRETCH = 10_000
SEARCH_SECONDS = 0.15
MAX_TERMS = 12


class Wanted(NamedTuple):
    kind: str | None
    change: str | None
    field: str | None
    q: str | None


def find_changes(
    pool: Pool, provision: Provision, wanted: Wanted, after: int, limit: int
) -> tuple[list[int], int | None]:
    """The records' ids, and where to go on if there may be more."""
    deadline, most = time.monotonic() + SEARCH_SECONDS, _at_most(provision.summary, wanted)
    found: list[int] = []
    with pool.engine.connect() as connection, in_index_order(connection):
        while len(found) < most:
            rows = connection.execute(_stretch(provision, wanted, after).limit(limit + 1)).all()
            found += [record_id for record_id, matches, _ in rows if matches]
            if len(found) > limit:
                return found[:limit], found[limit - 1]
            if not rows or rows[-1].position < STRETCH:
                break
            after = rows[-1].record_id
            if time.monotonic() > deadline and len(found) < most:
                return found, after
    return found, None


def _at_most(summary: Summary, wanted: Wanted) -> int:
    """What the run's counts allow, so that a search need not go on for what cannot be there."""
    most = 0
    for kind in OUTCOMES:
        for change, count in summary.outcomes(kind).items():
            if wanted.kind in (None, kind) and wanted.change in (None, change):
                if change == "changed" and wanted.field:
                    most += summary.of(kind).changed_fields.get(wanted.field, 0)
                elif change not in ("unchanged", "refused"):
                    most += count
    return most


def _stretch(provision: Provision, wanted: Wanted, after: int) -> Select[int, bool, int]:
    """The matches among the next versions, and the stretch's last row in any case."""
    column = versions.c
    conditions = [column.words.contains(term) for term in words(wanted.q or "")[:MAX_TERMS]]
    if wanted.kind:
        conditions.append(column.kind == wanted.kind)
    if wanted.field:
        conditions.append(column.changed_fields.contains([wanted.field]))
    within = [column.run_id == provision.run_id, column.record_id > literal(after, BigInteger)]
    if wanted.change == "new":
        conditions.append(column.change == "new")
    elif wanted.change:
        # Spelt out, so that a prepared statement can use the partial index too.
        within += [column.change == wanted.change, column.change != literal_column("'new'")]
    position = func.row_number().over(order_by=column.record_id)
    stretch = (
        select(column.record_id, and_(true(), *conditions).label("matches"), position.label("position"))
        .where(*within)
        .order_by(column.record_id)
        .limit(STRETCH)
        .subquery()
    )
    ends_or_matches = stretch.c.matches | (stretch.c.position == STRETCH)
    return select(*stretch.c).where(ends_or_matches).order_by(stretch.c.record_id)
