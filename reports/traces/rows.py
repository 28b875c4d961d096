"""A trace is a published version, with the source's key if a file made it, or a refusal."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import BigInteger, Connection, Row, Select, any_, func, literal, select, text
from sqlalchemy.dialects.postgresql import ARRAY

from datapool.accounts.actors import Actor
from datapool.accounts.models import Channel, Supplier
from datapool.master.tables import mappings, records, traced_record, traces
from datapool.pool import Pool
from datapool.provisions.models import Provision, Publication
from datapool.records.model import Kind

TraceState = Literal["new", "changed", "expired", "removed", "refused"]
STATES: tuple[TraceState, ...] = get_args(TraceState)
type AnyRow = Row[*tuple[Any, ...]]

# Between the parts of a key, as people read and type it.
KEY_MARK = " · "

_SEPARATORS = re.compile("[\x1e\x1f]")


class Origin(NamedTuple):
    """A published provision."""

    run_id: int
    provision_id: int
    file_name: str | None
    at: datetime
    supplier: str
    channel_id: int
    channel: str


class Trace(NamedTuple):
    origin: Origin
    state: TraceState
    key: str | None
    # None for a refused record that MASTER did not know.
    record_id: int | None = None
    kind: Kind | None = None
    number: str | None = None
    changed_fields: list[str] | None = None


def origins(actor: Actor) -> Select[*tuple[Any, ...]]:
    """Those that the actor may see."""
    actor.require_uploader()
    query = (
        select(Publication.run_id, Provision.id, Provision.file_name, Publication.published_at)
        .add_columns(Supplier.code, Channel.id, Channel.name)
        .join_from(Publication, Provision, Provision.id == Publication.provision_id)
        .join(Supplier, Supplier.id == Provision.supplier_id)
        .join(Channel, Channel.id == Provision.channel_id)
    )
    return query if actor.is_operator else query.where(Provision.supplier_id == actor.supplier_id)


def origins_of(connection: Connection, actor: Actor, run_ids: Collection[int]) -> dict[int, Origin]:
    rows = connection.execute(origins(actor).where(Publication.run_id == any_(array_of(run_ids))))
    return {row.run_id: Origin(*row) for row in rows}


def rows_about(
    connection: Connection, ids: Collection[int | None], run_id: int | None = None
) -> list[AnyRow]:
    """Of `traces`, for records of which `ids` has both their own and their products'."""
    query = select(*(column for column in traces.c if column.name not in ("digest", "replay")))
    query = query.where(traced_record == any_(array_of(list(filter(None, ids)))))
    # `+ 0` keeps the planner from reading the whole run.
    return list(connection.execute(query.where(traces.c.run_id + 0 == run_id) if run_id else query))


def spoken_for(row: AnyRow) -> list[int]:
    """The records of a trace or a mapping. Of a product's articles, only the one that describes it counts."""
    describes = row.product_run_id or not row.article_id
    return [record_id for record_id in (row.article_id, describes and row.product_id) if record_id]


def versions_made(row: AnyRow) -> list[int]:
    """The records that a row of `traces` gave a new version."""
    pairs = ((row.article_id, row.article_run_id), (row.product_id, row.product_run_id))
    return [record_id for record_id, run_id in pairs if run_id == row.run_id]


def of_version(origin: Origin, version: AnyRow, key: str | None) -> Trace:
    fields = version.changed_fields
    return Trace(origin, version.change, key, version.record_id, version.kind, version.number, fields)


def of_refusal(connection: Connection, origin: Origin, row: AnyRow) -> Trace:
    """If it did not know its record, the channel may know its key by now."""
    mapped = select(func.coalesce(mappings.c.article_id, mappings.c.product_id))
    mapped = mapped.where(mappings.c.channel_id == origin.channel_id, mappings.c.key == row.key)
    record_id = row.article_id or row.product_id or mapped.scalar_subquery()
    record = connection.execute(select(*records.c["id", "kind", "number"]).filter_by(id=record_id)).first()
    return Trace(origin, "refused", row.key, *(record or ()))


def shown_key(key: str) -> str:
    return KEY_MARK.join(_SEPARATORS.split(key.removeprefix("\x1f")))


def keys_shown_as(shown: str) -> list[str]:
    """A composite key's parts are joined by one separator, and a product's own key has another in front."""
    joined = shown.replace(KEY_MARK, "\x1e")
    return [shown, joined, f"\x1f{joined}", joined.replace("\x1e", "\x1f", 1)]


def array_of(ids: Collection[int]) -> Any:
    return literal(list(ids), ARRAY(BigInteger))


@contextmanager
def by_index(pool: Pool) -> Iterator[Connection]:
    """Having no statistics of a fresh run, PostgreSQL would read all traces to find a few."""
    with pool.engine.connect() as connection:
        connection.execute(text("SET LOCAL enable_seqscan = off"))
        connection.execute(text("SET LOCAL jit = off"))
        yield connection
