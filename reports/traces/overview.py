"""All traces that match some filters, the newest provision first."""

from typing import Annotated, Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Integer, Select, func, or_, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Channel, Supplier
from datapool.consumers.scans import in_index_order
from datapool.database import MAX_ID, MAX_POOL_ID
from datapool.master.tables import records, traces, versions
from datapool.pool import Pool
from datapool.provisions.models import Provision, Publication, Run
from datapool.provisions.queries import get_provision
from datapool.provisions.summary import OUTCOMES
from datapool.reports.change_search import Wanted, find_changes
from datapool.reports.traces.record import lineage_of
from datapool.reports.traces.rows import (
    STATES,
    Origin,
    Trace,
    TraceState,
    array_of,
    by_index,
    keys_shown_as,
    of_refusal,
    of_version,
    origins,
    rows_about,
    spoken_for,
    versions_made,
)

PAGE_SIZE = 50
# Of the records that have had one number or key.
MAX_NAMESAKES = 20

_Text = Annotated[str, msgspec.Meta(max_length=2000)]
# A provision, a record's id (0 among its refusals) and a refusal's key. For a few records: 0 and a count.
_Cursor = Annotated[_Text, msgspec.Meta(pattern=r"^[0-9]{1,9}-[0-9]{1,18}-")]


class Filters(msgspec.Struct):
    supplier: _Text | None = None
    channel: _Text | None = None
    provision: Annotated[int, msgspec.Meta(ge=1, le=MAX_ID)] | None = None
    state: TraceState | None = None
    # A source's key, or a record's number.
    key: _Text | None = None
    record: Annotated[int, msgspec.Meta(ge=1, le=MAX_POOL_ID)] | None = None
    cursor: _Cursor | None = None


class TracePage(NamedTuple):
    items: list[Trace]
    next: str | None


def find_traces(pool: Pool, actor: Actor, filters: Filters) -> TracePage:
    provision_id, after, after_key = (filters.cursor or f"{MAX_ID}-0-").split("-", 2)
    wanted = _origins(actor, filters)
    if filters.key or filters.record:
        found, end = _of_few_records(pool, actor, filters, wanted), int(after) + PAGE_SIZE
        return TracePage(found[int(after) : end], f"0-{end}-" if found[end:] else None)

    # Each of these has something to show, so a page never needs more of them.
    wanted = wanted.join(Run, Run.id == Publication.run_id).where(_has_any(filters.state))
    wanted = wanted.where(Provision.id <= int(provision_id)).order_by(Provision.id.desc())
    with pool.engine.connect() as connection:
        provisions = [Origin(*row) for row in connection.execute(wanted.limit(PAGE_SIZE + 1))]
    items: list[Trace] = []
    for position, origin in enumerate(provisions):
        if PAGE_SIZE in (position, len(items)):
            return TracePage(items, f"{origin.provision_id}-0-")
        start = (int(after), after_key) if origin.provision_id == int(provision_id) else (0, "")
        found, rest = _of_provision(pool, actor, origin, filters.state, start, PAGE_SIZE - len(items))
        items += found
        if rest:
            return TracePage(items, f"{origin.provision_id}-{rest[0]}-{rest[1]}")
    return TracePage(items, None)


def channel_names(pool: Pool, actor: Actor, supplier: str | None) -> list[str]:
    """Of those that have published anything, deleted ones too."""
    query = _origins(actor, Filters(supplier)).with_only_columns(Channel.name).distinct()
    with pool.engine.connect() as connection:
        return sorted(connection.scalars(query))


def _origins(actor: Actor, filters: Filters) -> Select[*tuple[Any, ...]]:
    pairs = (
        (Supplier.code, filters.supplier),
        (Channel.name, filters.channel),
        (Provision.id, filters.provision),
    )
    return origins(actor).where(*(column == value for column, value in pairs if value))


def _has_any(state: TraceState | None) -> Any:
    states = [state] if state else STATES
    counts = [Run.result[(f"{kind}s", "outcomes", one)] for kind in OUTCOMES for one in states]
    return or_(*(count.astext.cast(Integer) > 0 for count in counts))


def _of_provision(
    pool: Pool, actor: Actor, origin: Origin, state: TraceState | None, start: tuple[int, str], room: int
) -> tuple[list[Trace], tuple[int, str] | None]:
    """Its refusals, and then its changes. With them comes where to go on, if there may be more."""
    (after, after_key), found = start, []
    if state in (None, "refused") and not after:
        query = (
            select(traces).filter_by(run_id=origin.run_id).where(traces.c.refused, traces.c.key > after_key)
        )
        with pool.engine.connect() as connection, in_index_order(connection):
            rows = connection.execute(query.order_by(traces.c.key).limit(room)).all()
            found = [of_refusal(connection, origin, row) for row in rows]
        if len(found) == room:
            return found, (0, rows[-1].key)
    if state == "refused":
        return found, None
    provision = get_provision(pool, actor, origin.provision_id)
    ids, following = find_changes(pool, provision, Wanted(None, state, None, None), after, room - len(found))
    with by_index(pool) as connection:
        found += _changes(connection, origin, ids)
    return found, (following, "") if following else None


def _changes(connection: Connection, origin: Origin, ids: list[int]) -> list[Trace]:
    columns = versions.c["record_id", "kind", "change", "changed_fields", "number", "product_id"]
    # One at a time, or the planner might read a fresh run whole.
    wanted = func.unnest(array_of(ids)).column_valued()
    one = select(*columns).filter_by(run_id=origin.run_id, record_id=wanted).limit(1).lateral()
    made = connection.execute(select(wanted, one)).all()
    about = rows_about(connection, {*ids, *(version.product_id for version in made)}, origin.run_id)
    keys = {record_id: row.key for row in about for record_id in versions_made(row)}
    return [of_version(origin, version, keys.get(version.record_id)) for version in made]


def _of_few_records(
    pool: Pool, actor: Actor, filters: Filters, wanted: Select[*tuple[Any, ...]]
) -> list[Trace]:
    ids = [filters.record] if filters.record else []
    unknown: list[Trace] = []
    with by_index(pool) as connection:
        runs = set(connection.scalars(wanted))
        if not ids:
            ids, unknown = _named(connection, (filters.key or "").strip(), wanted)
    found = [trace for record_id in ids for trace in lineage_of(pool, actor, record_id).traces]
    # A refusal is listed once, though it counts for an article and for its product.
    refusals = {(one.origin, one.key): one for one in [*found, *unknown] if one.state == "refused"}
    found = [*refusals.values(), *(one for one in found if one.state != "refused")]
    found = [one for one in found if one.origin.run_id in runs and filters.state in (None, one.state)]
    return sorted(found, key=lambda trace: -trace.origin.provision_id)


def _named(
    connection: Connection, key: str, wanted: Select[*tuple[Any, ...]]
) -> tuple[list[int], list[Trace]]:
    """The records with this key or number, and the refusals with this key."""
    runs = wanted.join(traces, traces.c.run_id == Publication.run_id).where(
        traces.c.key.in_(keys_shown_as(key))
    )
    columns = traces.c["key", "refused", "article_id", "product_id", "product_run_id"]
    ids: set[int] = set()
    refusals = []
    for row in connection.execute(runs.add_columns(*columns)).all():
        ids.update(spoken_for(row))
        if row.refused:
            refusals.append(of_refusal(connection, Origin(*row[: len(Origin._fields)]), row))
    numbered = select(records.c.id).filter_by(number=key)
    suppliers = wanted.with_only_columns(Provision.supplier_id)
    ids.update(
        connection.scalars(numbered.where((records.c.supplier_id + 0).in_(suppliers)).limit(MAX_NAMESAKES))
    )
    return sorted(ids)[-MAX_NAMESAKES:], refusals
