"""The changes tab: each record that a run changes, old beside new."""

from typing import NamedTuple

from sqlalchemy import Text, cast, select

from datapool.consumers.scans import in_index_order
from datapool.database import MAX_POOL_ID
from datapool.master.tables import versions
from datapool.media.store import is_picture
from datapool.pool import Pool
from datapool.provisions.attributes import attributes_by_code
from datapool.provisions.models import Provision
from datapool.records import documents
from datapool.records.model import AnyRecord, Kind, Product, title_of
from datapool.reference import Reference
from datapool.reports.change_search import Wanted, find_changes
from datapool.reports.differences import Difference, differences

PAGE_SIZE = 25
# A record can have thousands of features.
SHOWN_DIFFERENCES = 300
SHOWN_PICTURES = 6


class Change(NamedTuple):
    id: int
    kind: Kind
    change: str
    number: str | None
    title: str
    differences: list[Difference]
    not_shown: int
    # The hashes of the stored pictures that it gains.
    pictures: list[str]


class ChangePage(NamedTuple):
    items: list[Change]
    next: int | None

    @property
    def unfinished(self) -> bool:
        """The search ran out of time before the page was full."""
        return self.next is not None and len(self.items) < PAGE_SIZE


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
    wanted = Wanted(kind, change, field, q)
    found_ids, following = find_changes(pool, provision, wanted, max(0, min(after, MAX_POOL_ID)), PAGE_SIZE)
    return ChangePage(changes_of(pool, provision, found_ids), following)


def changes_of(pool: Pool, provision: Provision, record_ids: list[int]) -> list[Change]:
    new, old = versions.alias("new"), versions.alias("old")
    query = (
        select(new.c.record_id, new.c.kind, new.c.change)
        .add_columns(
            *(cast(side.c[name], Text) for side in (old, new) for name in ("document", "restricted"))
        )
        .select_from(
            new.outerjoin(old, (old.c.run_id == new.c.previous_run_id) & (old.c.record_id == new.c.record_id))
        )
        .where(new.c.run_id == provision.run_id, new.c.record_id.in_(record_ids))
        .order_by(new.c.record_id)
    )
    with pool.engine.connect() as connection, in_index_order(connection):
        rows = connection.execute(query).all()

    items, reference = [], Reference(pool.store)
    attributes = attributes_by_code(pool, provision.supplier.code)
    for record_id, its_kind, its_change, old_document, old_restricted, document, restricted in rows:
        record = documents.decode(document, restricted)
        before = documents.decode(old_document, old_restricted) if old_document else None
        found = differences(before, None if its_change == "removed" else record, reference, attributes)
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
                sorted(_pictures(record) - _pictures(before))[:SHOWN_PICTURES],
            )
        )
    return items


def _pictures(record: AnyRecord | None) -> set[str]:
    media = record.media if isinstance(record, Product) else []
    return {one.stored.sha256 for one in media if one.stored and is_picture(one.stored)}
