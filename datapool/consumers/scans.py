"""Reading a part of one stretch of the feed, at a cost that depends on neither its size nor the filter."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    DateTime,
    Integer,
    Select,
    Subquery,
    any_,
    bindparam,
    case,
    cast,
    func,
    literal,
    literal_column,
    null,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import array

from datapool.accounts.actors import Actor
from datapool.consumers import access
from datapool.consumers.events import ChangeFilter, concerns, event_columns
from datapool.consumers.stretches import Stretch
from datapool.master.tables import records, versions
from datapool.provisions.models import Publication
from datapool.records.model import Kind

_SUPPLIER, _RUN, _WINDOW, _LIMIT = (
    bindparam(name, type_=Integer) for name in ("supplier_id", "run_id", "window", "limit")
)
_AFTER, _AT = bindparam("after", type_=BigInteger), cast(bindparam("at"), DateTime(timezone=True))

# The version that a record of `scanned` had after the wanted run, or null if it came later.
_RUN_BACK_THEN = literal_column(
    """(
    WITH RECURSIVE back(run_id) AS (
        SELECT scanned.run_id
        UNION ALL
        SELECT (
            SELECT previous_run_id FROM versions WHERE run_id = back.run_id AND record_id = scanned.record_id
        )
        FROM back WHERE run_id > scanned.wanted
    )
    SELECT run_id FROM back WHERE run_id <= scanned.wanted
    )""",
    Integer,
)
# Null is the default. A sort that remains gets a cost so high that the statement would be compiled.
_SORTING = text("""
    SELECT set_config(name, :setting, true)
    FROM unnest(ARRAY['enable_sort', 'enable_incremental_sort', 'jit']) AS name
""")


class Scan(NamedTuple):
    """Both look at a `window` of records `after` an id. Their other parameters are a stretch's fields."""

    # Up to `limit` of them, for `as_changes`.
    rows: Select[*tuple[Any, ...]]
    # How many records the window has, and the last id in it.
    extent: Select[int, int]


def scan_of(stretch: Stretch, actor: Actor, only: ChangeFilter) -> Scan:
    if stretch.kind:
        return _of_holdings(actor, for_a_new_reader=bool(stretch.start.supplier_id))
    return _of_a_run(actor, tuple(only.kinds), tuple(only.fields))


@contextmanager
def in_index_order(connection: Connection) -> Iterator[None]:
    """Without statistics the planner takes a new run for a small one, and sorts all of it for each page."""
    connection.execute(_SORTING, {"setting": "off"})
    yield
    connection.execute(_SORTING, {"setting": None})


@lru_cache(maxsize=256)
def _of_a_run(actor: Actor, kinds: tuple[Kind, ...], fields: tuple[str, ...]) -> Scan:
    own = select(versions).where(versions.c.run_id == _RUN, versions.c.record_id > _AFTER)
    scanned = own.order_by(versions.c.record_id).limit(_WINDOW).subquery("scanned")
    rows = select(_AT, *event_columns(actor, _SUPPLIER, scanned))
    return _scan(scanned, rows.where(*concerns(actor, ChangeFilter((), kinds, fields), _SUPPLIER, scanned)))


@lru_cache(maxsize=256)
def _of_holdings(actor: Actor, for_a_new_reader: bool) -> Scan:
    last_event = func.least(access.last_visible_run(actor), _RUN)
    modified = select(Publication.published_at).filter_by(run_id=last_event).correlate(records)
    at = func.greatest(_AT, modified.scalar_subquery()) if for_a_new_reader else _AT
    scanned = (
        select(records.c.supplier_id, records.c.id.label("record_id"), records.c.run_id)
        .add_columns(_RUN.label("wanted"), at.label("at"))
        # Given `=`, the planner may take the primary key and pass over all other suppliers' records.
        .where(records.c.supplier_id == any_(array([_SUPPLIER])))
        .where(records.c.kind == bindparam("kind"), records.c.id > _AFTER)
        .order_by(records.c.supplier_id, records.c.id)
        .limit(_WINDOW)
        .subquery("scanned")
    )
    run_id = case((scanned.c.run_id <= _RUN, scanned.c.run_id), else_=_RUN_BACK_THEN)
    then = select(versions).where(versions.c.record_id == scanned.c.record_id, versions.c.run_id == run_id)
    # The limit keeps the planner to one look-up for each record.
    version = then.correlate(scanned).limit(1).lateral()
    rows = (
        select(scanned.c.at, scanned.c.record_id, version.c.kind, literal("new"), null())
        .add_columns(version.c.document, access.restricted_values(actor, _SUPPLIER, version))
        .join_from(scanned, version, version.c.change != "removed")
    )
    return _scan(scanned, rows.order_by(scanned.c.supplier_id))


def _scan(scanned: Subquery, rows: Select[*tuple[Any, ...]]) -> Scan:
    extent = select(func.count(), func.max(scanned.c.record_id))
    return Scan(rows.order_by(scanned.c.record_id).limit(_LIMIT), extent)
