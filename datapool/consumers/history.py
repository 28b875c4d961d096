"""A record's history: its events as an actor may see them, the newest first."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import CTE, Integer, Select, cast, literal, select
from sqlalchemy.sql.selectable import LateralFromClause

from datapool.accounts.actors import Actor
from datapool.consumers import access
from datapool.consumers.catalogue import get_record
from datapool.consumers.events import Change, as_changes, event_columns
from datapool.database import MAX_ID
from datapool.master.positions import horizon, positions
from datapool.master.tables import records, versions
from datapool.pool import Pool
from datapool.provisions.models import Publication
from datapool.records.model import Kind


class HistoryPage(NamedTuple):
    # Each has the record as it then was, whose `modified_at` is the time of the change.
    items: list[Change]
    # The `cursor` of the next page, if there is one.
    next: int | None


def history_of(
    pool: Pool, actor: Actor, record_id: int, cursor: int = 0, limit: int = 100, kind: Kind | None = None
) -> HistoryPage:
    """Follows each version to the one before it, so a page costs the same wherever it lies."""
    now = get_record(pool, actor, record_id, kind)
    supplier_id = select(records.c.supplier_id).filter_by(id=now.id).correlate(None).scalar_subquery()
    first = _event_at(actor, now.id, cursor) if cursor else select(records.c.run_id).filter_by(id=now.id)
    back = first.add_columns(literal(0).label("newer_events")).cte(recursive=True)
    step = _version(back, now.id)
    counted = back.c.newer_events + cast(access.is_event(actor, supplier_id, step), Integer)
    back = back.union_all(
        select(step.c.previous_run_id, counted).join_from(back, step, back.c.newer_events <= limit)
    )
    version = _version(back, now.id)
    query = (
        select(Publication.id, Publication.published_at, *event_columns(actor, supplier_id, version))
        .join_from(back, version, access.is_event(actor, supplier_id, version))
        .join(Publication, Publication.run_id == back.c.run_id)
        .order_by(Publication.id.desc())
    )
    with pool.engine.connect() as connection:
        rows = connection.execute(query).all()
    items = as_changes((row[1:] for row in rows[:limit]), now.pool_url, now.supplier, now.supplier_name)
    return HistoryPage(items, rows[limit].id if len(rows) > limit else None)


def pruned_until(pool: Pool) -> datetime | None:
    """Up to here, a record may have only the last of its events."""
    with pool.engine.connect() as connection:
        at: datetime | None = connection.scalar(select(positions.c.at).filter_by(id=horizon(connection)))
    return at


def _event_at(actor: Actor, record_id: int, position: int) -> Select[int]:
    """Its run. A page that could start at any version would tell when restricted values changed."""
    its_version = (versions.c.run_id == Publication.run_id) & (versions.c.record_id == record_id)
    at = select(Publication.run_id).where(Publication.id == min(position, MAX_ID))
    return at.join(versions, its_version).where(access.is_event(actor, Publication.supplier_id))


def _version(back: CTE, record_id: int) -> LateralFromClause:
    """The limit keeps the planner to one look-up for each run."""
    own = select(versions).where(versions.c.record_id == record_id, versions.c.run_id == back.c.run_id)
    return own.correlate(back).limit(1).lateral()
