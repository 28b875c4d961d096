"""The feed as a row of stretches, each read by one index in the order of pool ids.

A publication is one stretch. A reset is three: the item, then the supplier's products and its articles as
they were at that position. It makes all that came earlier from that supplier needless, so that is left out.
"""

from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    DateTime,
    Integer,
    Select,
    Subquery,
    bindparam,
    case,
    cast,
    func,
    literal,
    literal_column,
    null,
    select,
)

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.access import Grant
from datapool.consumers.cursors import Place
from datapool.consumers.events import ChangeFilter, concerns, event_columns
from datapool.master.tables import records, versions
from datapool.provisions.models import Publication
from datapool.records.model import Kind

# What one page looks at, at most.
MAX_POSITIONS, MAX_PUBLICATIONS = 20_000, 200
_STEPS: dict[Kind, int] = {"product": 1, "article": 2}
_SUPPLIER, _RUN = bindparam("supplier", type_=Integer), bindparam("run", type_=Integer)
_AFTER, _WINDOW = bindparam("after", type_=BigInteger), bindparam("window", type_=Integer)
_AT = cast(bindparam("at"), DateTime(timezone=True))

# The version that a record of `scanned` had after a run, or null if it came later.
_RUN_BACK_THEN = literal_column(
    """(
    WITH RECURSIVE back(run_id) AS (
        SELECT scanned.run_id
        UNION ALL
        SELECT v.previous_run_id FROM back JOIN versions v USING (run_id)
        WHERE v.record_id = scanned.record_id AND back.run_id > scanned.wanted
    )
    SELECT max(run_id) FROM back WHERE run_id <= scanned.wanted
    )""",
    Integer,
)


class Stretch(NamedTuple):
    start: Place
    supplier_id: int
    supplier: str
    supplier_name: str
    # Of the publication, or else of the last change of access.
    at: datetime | None
    # The supplier's last at this position. None in the reset item.
    run_id: int | None
    # If set, the stretch is all the supplier's records of this kind, and else the run's versions.
    kind: Kind | None = None


class Reading(NamedTuple):
    """Both look at a `window` of records `after` an id, so their cost is bounded whatever matches."""

    # Rows for `as_changes`, up to `limit`.
    events: Select[*tuple[Any, ...]]
    # How many records the window has, and the last id in it.
    extent: Select[int, int]


def stretches_from(
    connection: Connection, actor: Actor, place: Place, end: int, only: ChangeFilter
) -> tuple[list[Stretch], Place]:
    """The next ones, beginning with that in which `place` lies, and the place after them."""
    last = min(end, place.position + MAX_POSITIONS)
    suppliers = select(Supplier.id, Supplier.code, Supplier.name).select_from(Supplier)
    suppliers = suppliers.outerjoin(Grant, (Grant.supplier_id == Supplier.id) & access.grants_to(actor))
    if only.suppliers:
        suppliers = suppliers.where(Supplier.code.in_(only.suppliers))
    found = _publications(connection, actor, suppliers, place.position + bool(place.supplier_id), last)
    if len(found) == MAX_PUBLICATIONS:
        last = found[-1].start.position
    kinds = [kind for kind in _STEPS if not only.kinds or kind in only.kinds]
    if actor.consumer_id:
        found += _resets(connection, actor, suppliers, kinds, place.position, last)
    if place.supplier_id and place.position:
        found += _at_horizon(connection, actor, suppliers, kinds, place.position)
    return sorted(one for one in found if one.start >= place._replace(record_id=0)), Place(last + 1)


def _publications(
    connection: Connection, actor: Actor, suppliers: Any, first: int, last: int
) -> list[Stretch]:
    query = (
        suppliers.join(Publication, Publication.supplier_id == Supplier.id)
        .add_columns(Publication.published_at, Publication.run_id, Publication.id)
        .where(*access.visible(actor, Supplier.id), Publication.id.between(first, last))
        .where(Publication.id > func.coalesce(Grant.position, 0))
        .order_by(Publication.id)
        .limit(MAX_PUBLICATIONS)
    )
    return [Stretch(Place(position), *rest) for *rest, position in connection.execute(query)]


def _resets(
    connection: Connection, actor: Actor, suppliers: Any, kinds: list[Kind], first: int, last: int
) -> list[Stretch]:
    query = suppliers.add_columns(Grant.changed_at, Grant.position, _last_run(actor, Grant.position))
    found = []
    for *supplier, position, run_id in connection.execute(query.where(Grant.position.between(first, last))):
        item = Stretch._make((Place(position), *supplier, None, None))
        found += [item, *_holdings(item, run_id, kinds)]
    return found


def _at_horizon(
    connection: Connection, actor: Actor, suppliers: Any, kinds: list[Kind], horizon: int
) -> list[Stretch]:
    query = suppliers.add_columns(Grant.changed_at, _last_run(actor, horizon))
    found = []
    for *supplier, run_id in connection.execute(query.where(func.coalesce(Grant.position, 0) <= horizon)):
        found += _holdings(Stretch._make((Place(horizon, supplier[0]), *supplier, None, None)), run_id, kinds)
    return found


def _last_run(actor: Actor, position: Any) -> Any:
    """Null if the supplier had published nothing by then, or is not visible."""
    own = select(Publication.run_id).where(Publication.supplier_id == Supplier.id, Publication.id <= position)
    own = own.where(*access.visible(actor, Supplier.id))
    return own.order_by(Publication.id.desc()).limit(1).scalar_subquery()


def _holdings(head: Stretch, run_id: int | None, kinds: list[Kind]) -> list[Stretch]:
    return [
        head._replace(start=head.start._replace(step=_STEPS[kind]), run_id=run_id, kind=kind)
        for kind in kinds
        if run_id
    ]


def reading_a_run(actor: Actor, only: ChangeFilter) -> Reading:
    own = select(versions).where(versions.c.run_id == _RUN, versions.c.record_id > _AFTER)
    scanned = own.order_by(versions.c.record_id).limit(_WINDOW).subquery("scanned")
    events = select(_AT, *event_columns(actor, _SUPPLIER, scanned))
    return _reading(scanned, events.where(*concerns(actor, only, _SUPPLIER, scanned)))


@lru_cache(maxsize=256)
def reading_holdings(actor: Actor) -> Reading:
    modified = select(Publication.published_at).filter_by(
        run_id=func.least(access.last_visible_run(actor), _RUN)
    )
    at = func.greatest(_AT, modified.correlate(records).scalar_subquery()).label("at")
    own = select(records.c.id.label("record_id"), records.c.run_id, _RUN.label("wanted"), at).where(
        records.c.supplier_id == _SUPPLIER, records.c.kind == bindparam("kind"), records.c.id > _AFTER
    )
    scanned = own.order_by(records.c.id).limit(_WINDOW).subquery("scanned")
    run_id = case((scanned.c.run_id <= _RUN, scanned.c.run_id), else_=_RUN_BACK_THEN)
    then = select(versions).where(versions.c.record_id == scanned.c.record_id, versions.c.run_id == run_id)
    # The limit keeps the planner to one look-up for each record.
    version = then.correlate(scanned).limit(1).lateral()
    events = select(scanned.c.at, scanned.c.record_id, version.c.kind, literal("new"), null())
    events = events.add_columns(version.c.document, access.restricted_values(actor, _SUPPLIER, version))
    return _reading(scanned, events.select_from(scanned).join(version, version.c.change != "removed"))


def _reading(scanned: Subquery, events: Select[*tuple[Any, ...]]) -> Reading:
    return Reading(
        events.order_by(scanned.c.record_id).limit(bindparam("limit", type_=Integer)),
        select(func.count(), func.max(scanned.c.record_id)),
    )
