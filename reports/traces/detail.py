"""One trace in full: the source as it was delivered, what it changed, and its findings."""

from compression import zstd
from contextlib import suppress
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from datapool.accounts.actors import Actor
from datapool.errors import NotFound, Pruned
from datapool.formats.nesting import is_deeper
from datapool.master.tables import sources, traces
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.queries import get_provision
from datapool.records.keys import number_of
from datapool.records.places import locate
from datapool.reports.changes import Change, changes_of
from datapool.reports.reviews import findings_about
from datapool.reports.traces.record import lineage_of
from datapool.reports.traces.rows import AnyRow, Trace, of_refusal, origins_of
from datapool.validators.framework import Placed

SHOWN_CHARACTERS = 200_000
# Indenting takes memory for each value times its level.
INDENTED_LEVELS = 32


class Source(NamedTuple):
    text: str
    is_whole: bool
    # Among several data files.
    file: str | None
    line: int | None


class Detail(NamedTuple):
    trace: Trace
    provision: Provision
    change: Change | None
    # None if the file did not speak of the record, or there was no file.
    source: Source | None
    findings: list[Placed]


def trace_detail(
    pool: Pool, actor: Actor, provision_id: int, record_id: int | None, key: str | None
) -> Detail:
    """With `key` it is a refusal, and otherwise a change to the record."""
    actor.require_uploader()
    provision = get_provision(pool, actor, provision_id)
    known = lineage_of(pool, actor, record_id).traces if record_id else []
    known = [one for one in known if one.origin.provision_id == provision_id]
    trace = next((one for one in known if (one.key if one.state == "refused" else None) == key), None)
    with pool.engine.connect() as connection:
        query = select(traces).filter_by(run_id=provision.run_id, key=trace.key if trace else key)
        row = connection.execute(query).first()
        if not trace and row and row.refused:
            published = origins_of(connection, actor, [row.run_id]).values()
            trace = next((of_refusal(connection, origin, row) for origin in published), None)
        if not trace and provision.pruned_at:
            raise Pruned(f"This trace of provision {provision_id} is no longer kept.")
        if not trace:
            raise NotFound(f"Provision {provision_id} has published no such trace.")
        source = _source(connection, provision, row) if row and row.source_batch else None
    if provision.pruned_at:
        return Detail(trace, provision, None, source, [])
    change = changes_of(pool, provision, [record_id])[0] if record_id and not key else None
    numbers = list(filter(None, (number_of(trace.key), trace.number)))
    return Detail(
        trace, provision, change, source, findings_about(pool, provision, numbers, row.line if row else None)
    )


def _source(connection: Connection, provision: Provision, row: AnyRow) -> Source:
    # Importing it would slow down every command.
    from bs4.dammit import UnicodeDammit

    query = select(sources.c.content).filter_by(run_id=row.run_id, batch=row.source_batch)
    batch = zstd.decompress(connection.scalars(query).one())
    raw = batch[row.source_start : row.source_start + row.source_length]
    text = UnicodeDammit(raw, known_definite_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    is_one_line = text.startswith("{") and "\n" not in text
    if is_one_line and len(text) <= SHOWN_CHARACTERS and not is_deeper(raw, INDENTED_LEVELS):
        with suppress(msgspec.DecodeError):
            text = msgspec.json.format(text)
    place = locate(row.line, provision.summary.data_files)
    return Source(text[:SHOWN_CHARACTERS], len(text) <= SHOWN_CHARACTERS, *place)
