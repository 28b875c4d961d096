"""A company's last exports, each with its cursor and the list of what it had to leave out."""

import csv
import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TextIO

from sqlalchemy import delete, select, update

from datapool.accounts.actors import Actor
from datapool.consumers import access
from datapool.consumers.cursors import unseen_from
from datapool.database import MAX_ID
from datapool.errors import Conflict, NotFound
from datapool.exports.losses import Loss, Losses
from datapool.exports.models import Export
from datapool.exports.tables.csv import as_text
from datapool.pool import Pool
from datapool.storage.store import scratch_file

KEPT_EXPORTS = 100

_BLOCK = 256 * 1024


def list_exports(pool: Pool, actor: Actor, selection_id: int | None = None) -> Sequence[Export]:
    """The newest first."""
    query = select(Export).where(*Export.open_to(actor)).order_by(Export.id.desc()).limit(KEPT_EXPORTS)
    with pool.transaction() as session:
        return session.scalars(query.filter_by(selection_id=selection_id) if selection_id else query).all()


def get_export(pool: Pool, actor: Actor, export_id: int) -> Export:
    with pool.transaction() as session:
        export = session.scalar(
            select(Export).where(*Export.open_to(actor), Export.id == min(export_id, MAX_ID))
        )
    if not export:
        raise NotFound(f"There is no export {export_id}. A company's last {KEPT_EXPORTS} are kept.")
    return export


def read_losses(pool: Pool, actor: Actor, export_id: int) -> Iterator[bytes]:
    """As CSV."""

    def blocks() -> Iterator[bytes]:
        with pool.store.open(_key(export_id)) as packed, gzip.open(packed) as file:
            yield from iter(partial(file.read, _BLOCK), b"")

    export = get_export(pool, actor, export_id)
    with pool.reading() as connection:
        if connection.scalar(access.reset_since(actor, unseen_from(export.cursor)).limit(1)):
            raise Conflict(
                "Your access has changed since this export, and its list may quote what you no longer see. "
                "Export again."
            )
    if export.state == "running" or not pool.store.find(_key(export_id)):
        raise Conflict("This export has not ended properly, so its list is not whole.")
    return blocks()


@contextmanager
def logged(pool: Pool, export: Export) -> Iterator[Losses]:
    """Stores the export, which has finished if the block ends well."""
    with pool.transaction() as session:
        session.add(export)
        session.flush()
        own = select(Export.id).filter_by(supplier_id=export.supplier_id, consumer_id=export.consumer_id)
        oldest = own.order_by(Export.id.desc()).offset(KEPT_EXPORTS)
        for old in session.scalars(delete(Export).where(Export.id.in_(oldest)).returning(Export.id)):
            pool.store.delete(_key(old))
    state, losses = "failed", Losses(lambda loss: writer.writerow(map(as_text, loss)))
    try:
        with _list_of(pool, export.id) as file:
            (writer := csv.writer(file)).writerow(Loss._fields)
            yield losses
        state = "finished"
    finally:
        ended = update(Export).filter_by(id=export.id).values(state=state, file_name=export.file_name)
        with pool.transaction() as session:
            session.execute(ended.values(records_left_out=losses.records, values_altered=losses.values))


@contextmanager
def _list_of(pool: Pool, export_id: int) -> Iterator[TextIO]:
    """It is stored however the export ends."""
    with scratch_file(pool.store) as path:
        try:
            with gzip.open(path, "wt", 1, encoding="utf-8-sig", newline="") as file:
                yield file
        finally:
            pool.store.put(_key(export_id), path)


def _key(export_id: int) -> str:
    return f"exports/{export_id}.csv.gz"
