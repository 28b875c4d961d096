"""The changes tab: each record that a run changes, old beside new."""

from typing import NamedTuple

from sqlalchemy import BigInteger, Text, cast, literal, select

from datapool.consumers.catalogue import MAX_POOL_ID
from datapool.master.tables import versions
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.records import documents
from datapool.records.model import Kind, title_of
from datapool.records.words import words
from datapool.reports.differences import Difference, differences

PAGE_SIZE = 25
# A record can have thousands of features.
SHOWN_DIFFERENCES = 300


class Change(NamedTuple):
    id: int
    kind: Kind
    change: str
    number: str | None
    title: str
    differences: list[Difference]
    not_shown: int


class ChangePage(NamedTuple):
    items: list[Change]
    next: int | None


def changes(
    pool: Pool,
    provision: Provision,
    *,
    kind: str | None = None,
    change: str | None = None,
    field: str | None = None,
    q: str | None = None,
    after: int = 0,
) -> ChangePage:
    """`field` is a key of the summary's changed fields, and `q` part of a number or description."""
    new, old = versions.alias("new"), versions.alias("old")
    query = (
        select(new.c.record_id, new.c.kind, new.c.change)
        .add_columns(
            *(cast(side.c[name], Text) for side in (old, new) for name in ("document", "restricted"))
        )
        .select_from(
            new.outerjoin(old, (old.c.run_id == new.c.previous_run_id) & (old.c.record_id == new.c.record_id))
        )
        .where(
            new.c.run_id == provision.run_id,
            new.c.record_id > literal(max(0, min(after, MAX_POOL_ID)), BigInteger),
        )
        .order_by(new.c.record_id)
        .limit(PAGE_SIZE + 1)
    )
    for column, wanted in ((new.c.kind, kind), (new.c.change, change)):
        if wanted:
            query = query.where(column == wanted)
    if field:
        query = query.where(new.c.changed_fields.contains([field]))
    for term in words(q or "")[:12]:
        query = query.where(new.c.words.contains(term))
    with pool.engine.connect() as connection:
        rows = connection.execute(query).all()

    items = []
    for record_id, its_kind, its_change, old_document, old_restricted, document, restricted in rows[
        :PAGE_SIZE
    ]:
        record = documents.decode(document, restricted)
        before = documents.decode(old_document, old_restricted) if old_document else None
        found = differences(before, None if its_change == "removed" else record)
        not_shown = max(0, len(found) - SHOWN_DIFFERENCES)
        items.append(
            Change(
                record_id,
                its_kind,
                its_change,
                record.number,
                title_of(record),
                found[:SHOWN_DIFFERENCES],
                not_shown,
            )
        )
    return ChangePage(items, items[-1].id if len(rows) > PAGE_SIZE else None)
