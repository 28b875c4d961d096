"""What the reader of a selection's files holds, and so what the next file of changes must have.

The feed cannot tell that alone: an article also enters or leaves a selection when its product gets another
brand, and a hidden supplier's records must be removed one by one.
"""

from collections.abc import Iterator
from datetime import date, timedelta

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    delete,
    exists,
    false,
    func,
    literal,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.catalogue import Query, filters
from datapool.consumers.changes import Snapshot
from datapool.exports.content import Content, Removal
from datapool.exports.formats import TABLES, content_of
from datapool.exports.models import SavedSelection, copies
from datapool.master.tables import records, versions

_DAY = timedelta(days=1)
_MOST_DAYS_SOUGHT = 100


def changes_of(now: Snapshot, saved: SavedSelection, today: date) -> Content | None:
    """Marks what the file will have. Commit that before the file leaves, since it may arrive unconfirmed."""
    connection, own = now.connection, copies.c.selection_id == saved.id
    selected = content_of(now, saved.selection).condition
    is_copy = and_(own, copies.c.record_id == records.c.id)
    held = exists().where(is_copy, copies.c.state == "held").correlate(records)
    still = select(records.c.id).where(records.c.id == copies.c.record_id, selected).correlate(copies)
    going = update(copies).where(own, ~still.exists()).values(state="going")
    due = select(literal(saved.id), records.c.id, records.c.number, literal("coming"))
    coming = insert(copies).from_select(
        copies.c.keys(), due.where(selected, ~held | _changed(now.actor, saved, today))
    )
    coming = coming.on_conflict_do_update(
        index_elements=copies.primary_key, set_={"number": coming.excluded.number, "state": "coming"}
    )
    steps = [going, coming]
    if saved.since and saved.selection.format in TABLES:
        # An article's row shows its product too.
        article = records.alias("article")
        changed = select(article.c.id).join_from(records, article, article.c.product_id == records.c.id)
        changed = changed.where(*filters(now.actor, Query("product", modified_since=saved.since)))
        shown = update(copies).where(own, copies.c.state == "held", copies.c.record_id.in_(changed))
        steps.append(shown.values(state="coming"))
    counting = {"preserve_rowcount": True}
    if not sum([connection.execute(one, execution_options=counting).rowcount for one in steps]):
        return None
    marked = select(copies.c.record_id).where(own, copies.c.state == "coming")
    return Content(now, records.c.id.in_(marked), _removals(connection, saved.id))


def confirm(connection: Connection, selection_id: int) -> None:
    """The file has arrived."""
    connection.execute(delete(copies).filter_by(selection_id=selection_id, state="going"))
    connection.execute(
        update(copies).filter_by(selection_id=selection_id, state="coming").values(state="held")
    )


def _changed(actor: Actor, saved: SavedSelection, today: date) -> ColumnElement[bool]:
    """As in the feed, a changed grant counts as a change to all of that supplier's records."""
    if not (saved.since and saved.sent_on):
        return true()
    selection = saved.selection
    own = and_(*filters(actor, Query(clean_set=selection.clean_set, modified_since=saved.since)))
    return own | _repriced(actor, saved.sent_on, today) if selection.format in TABLES else own


def _repriced(actor: Actor, sent_on: date, today: date) -> ColumnElement[bool]:
    """A row has the price of the day, so it changes when a price starts or ends."""
    days = [sent_on + _DAY * count for count in range((today - sent_on).days)]
    if not days or len(days) > _MOST_DAYS_SOUGHT:
        return true() if days else false()
    pattern = "|".join(f'"valid_to":"{day}"|"valid_from":"{day + _DAY}"' for day in days)
    seen = func.concat(versions.c.document, access.restricted_values(actor, records.c.supplier_id))
    version = (versions.c.run_id == records.c.run_id) & (versions.c.record_id == records.c.id)
    has_such_a_price = exists().where(version, seen.regexp_match(pattern)).correlate(records)
    return (records.c.kind == "article") & has_such_a_price


def _removals(connection: Connection, selection_id: int) -> Iterator[Removal]:
    going = (
        select(copies.c.record_id, Supplier.code, records.c.kind, copies.c.number)
        .join_from(copies, records, records.c.id == copies.c.record_id)
        .join(Supplier, Supplier.id == records.c.supplier_id)
        .where(copies.c.selection_id == selection_id, copies.c.state == "going")
        .order_by(copies.c.record_id)
    )
    with connection.execute(going, execution_options={"yield_per": 1000}) as rows:
        yield from map(Removal._make, rows)
