"""One record's traces and channel mappings."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Integer, select, text, tuple_

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import get_record
from datapool.master.tables import mappings, records, traces
from datapool.pool import Pool
from datapool.provisions.models import Provision, Publication, Run
from datapool.records.model import EXPIRED
from datapool.reports.traces.rows import (
    AnyRow,
    Origin,
    Trace,
    by_index,
    of_version,
    origins,
    origins_of,
    rows_about,
    spoken_for,
    versions_made,
)

# The newest first.
_VERSIONS = text("""
    WITH RECURSIVE chain AS (
        SELECT run_id, id AS record_id FROM records WHERE id = :record
        UNION ALL
        SELECT previous_run_id, record_id FROM chain JOIN versions USING (run_id, record_id)
    )
    SELECT run_id, record_id, kind, change, changed_fields, number, status_code, product_id
    FROM chain JOIN versions USING (run_id, record_id)
    ORDER BY run_id DESC
""")


class ChannelMapping(NamedTuple):
    channel: str
    key: str
    state: str
    executed_at: datetime
    # The last trace in which this channel changed the record.
    changed: Trace | None
    refusal: Trace | None = None


class Lineage(NamedTuple):
    mappings: list[ChannelMapping]
    # The newest first.
    traces: list[Trace]

    @property
    def last_changes(self) -> list[tuple[Trace, list[str]]]:
        """Each trace that a present value came from, with its fields. The first version has the rest."""
        found: list[tuple[Trace, list[str]]] = []
        seen: set[str] = set()
        for trace in (one for one in self.traces if one.state != "refused"):
            fields = [field for field in trace.changed_fields or () if field not in seen]
            seen.update(fields)
            if fields or trace.changed_fields is None:
                found.append((trace, fields))
        return found


def lineage_of(pool: Pool, actor: Actor, record_id: int) -> Lineage:
    actor.require_uploader()
    get_record(pool, actor, record_id)
    with by_index(pool) as connection:
        versions = connection.execute(_VERSIONS, {"record": record_id}).all()
        now = versions[0]
        about = rows_about(connection, {record_id, *(version.product_id for version in versions)})
        rows = [row for row in about if record_id in spoken_for(row)]
        published = origins_of(connection, actor, {row.run_id for row in (*rows, *versions)})
        read = [(published[row.run_id], row) for row in rows if row.run_id in published]
        keys = {row.run_id: row.key for _, row in read if record_id in versions_made(row)}
        found = [of_version(published[one.run_id], one, keys.get(one.run_id)) for one in versions]

        names = {(origin.channel_id, row.key) for origin, row in read}
        refusals = {(origin, row.key) for origin, row in read if row.refused}
        refusals.update(_refusals_by_key(connection, actor, names, record_id))
        found += [Trace(origin, "refused", key, record_id, now.kind, now.number) for origin, key in refusals]
        found.sort(key=lambda trace: (-trace.origin.run_id, trace.key or ""))

        read.sort(key=lambda pair: pair[0])
        accepted = {(origin.channel_id, row.key): (origin, row) for origin, row in read if not row.refused}
        mapped = _still_mapped(connection, accepted, record_id)
        return Lineage([_mapping(connection, *accepted[name], now, found) for name in mapped], found)


def _refusals_by_key(
    connection: Connection, actor: Actor, names: Collection[tuple[int, str]], record_id: int
) -> Iterator[tuple[Origin, str]]:
    """A refusal need not know its record, as when it came before the record's first version."""
    for channel_id, key in names:
        query = origins(actor).join(traces, traces.c.run_id == Publication.run_id)
        query = query.where(Provision.channel_id == channel_id, traces.c.key == key, traces.c.refused)
        for *origin, article_id, product_id in connection.execute(
            query.add_columns(traces.c.article_id, traces.c.product_id)
        ):
            if record_id in (article_id, product_id) or not (article_id or product_id):
                yield Origin(*origin), key


def _still_mapped(
    connection: Connection, names: Collection[tuple[int, str]], record_id: int
) -> list[tuple[int, str]]:
    """Each mapping was once a trace, so the record's traces name all that it can have."""
    query = select(mappings, records.c.product_id.label("sold"))
    query = query.outerjoin(records, records.c.id == mappings.c.article_id)
    rows = connection.execute(query.where(tuple_(mappings.c.channel_id, mappings.c.key).in_(list(names))))
    # A price update leaves a mapping that names only the article.
    own = [
        row for row in rows if record_id in spoken_for(row) or (not row.product_id and row.sold == record_id)
    ]
    return sorted((row.channel_id, row.key) for row in own)


def _mapping(
    connection: Connection, origin: Origin, row: AnyRow, now: AnyRow, found: list[Trace]
) -> ChannelMapping:
    """`row` is the last that the channel accepted under its key, and `now` the record's version."""
    own = [one for one in found if one.origin.channel_id == origin.channel_id and one.origin.file_name]
    changed = next((one for one in own if one.state != "refused"), None)
    for one in own:
        if (one.state, one.key) == ("refused", row.key) and one.origin > origin:
            return ChannelMapping(origin.channel, row.key, "refused", one.origin.at, changed, one)
    if now.change == "removed" or (now.kind == "product" and now.status_code == EXPIRED):
        state = "removed" if now.kind == "article" else "expired"
    else:
        made = row.article_run_id if now.kind == "article" else row.product_run_id
        state = "current" if made == now.run_id else "changed since"
    skipped_at = _last_skip(connection, origin) if state == "current" else None
    return ChannelMapping(origin.channel, row.key, state, skipped_at or origin.at, changed)


def _last_skip(connection: Connection, after: Origin) -> datetime | None:
    """A skipped record writes nothing, so this is the channel's last provision that skipped any."""
    query = (
        select(Publication.published_at)
        .join(Provision, Provision.id == Publication.provision_id)
        .join(Run, Run.id == Publication.run_id)
        .where(Provision.channel_id == after.channel_id, Provision.id > after.provision_id)
        .where(Run.result["skipped"].astext.cast(Integer) > 0)
    )
    return connection.scalar(query.order_by(Provision.id.desc()).limit(1))
