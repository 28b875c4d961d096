"""Saved selections and their schedules. All of a company's people use them, and its managers set them up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import require_active
from datapool.database import MAX_ID
from datapool.errors import Conflict, NotFound, PoolError
from datapool.exports.downloads import checked, file_stem
from datapool.exports.formats import STANDARDS
from datapool.exports.models import SavedSelection, copies
from datapool.exports.selections import Selection
from datapool.exports.sending import JOB
from datapool.outbound import schedules
from datapool.outbound.models import Schedule
from datapool.outbound.remotes import PUT_SCHEMES
from datapool.pool import Pool
from datapool.records import values

MAX_SELECTIONS = 50
MAX_NAME_LENGTH = 80


def list_selections(pool: Pool, actor: Actor) -> Sequence[SavedSelection]:
    query = select(SavedSelection).where(*SavedSelection.open_to(actor)).order_by(SavedSelection.name)
    with pool.transaction() as session:
        return session.scalars(query).all()


def get_selection(pool: Pool, actor: Actor, selection_id: int) -> SavedSelection:
    with pool.transaction() as session:
        return _find(session, actor, selection_id)


def add_selection(pool: Pool, actor: Actor, name: str, selection: Selection) -> SavedSelection:
    actor.require_manager()
    saved = SavedSelection(supplier_id=actor.supplier_id, consumer_id=actor.consumer_id, schedule=None)
    selection = checked(pool, actor, selection)
    with pool.transaction() as session:
        if len(others := _names_of_others(session, saved)) >= MAX_SELECTIONS:
            raise Conflict(f"A company has at most {MAX_SELECTIONS} saved selections. Delete one first.")
        saved.name, saved.definition = _checked_name(name, others), msgspec.to_builtins(selection)
        session.add(saved)
        actor.audit(session, "added selection", saved.name, saved.supplier_id)
    return saved


def change_selection(pool: Pool, actor: Actor, selection_id: int, name: str, selection: Selection) -> None:
    """After a change to what its files hold, the next one has everything."""
    with _changing(pool, actor, selection_id, "changed") as (session, saved):
        saved.name = _checked_name(name, _names_of_others(session, saved))
        if (selection := checked(pool, saved.reader, selection)) != saved.selection:
            _require_removals(selection, saved.changes)
            saved.definition = msgspec.to_builtins(selection)
            saved.restart()


def delete_selection(pool: Pool, actor: Actor, selection_id: int) -> None:
    with _changing(pool, actor, selection_id, "deleted") as (session, saved):
        session.delete(saved)
        if saved.schedule:
            session.delete(saved.schedule)


def save_schedule(
    pool: Pool, actor: Actor, selection_id: int, form: schedules.ScheduleForm, changes: bool
) -> None:
    with _changing(pool, actor, selection_id, "scheduled") as (_, saved):
        _require_removals(saved.selection, changes)
        before = (saved.schedule.remote.address, saved.schedule.remote.user) if saved.schedule else None
        schedule = saved.schedule or Schedule(
            kind=JOB.kind, supplier_id=saved.supplier_id, consumer_id=saved.consumer_id
        )
        schedules.configure(pool.settings, schedule, form, PUT_SCHEMES)
        if before != (schedule.remote.address, schedule.remote.user) or changes != saved.changes:
            saved.restart()
        saved.schedule, saved.changes = schedule, changes


def remove_schedule(pool: Pool, actor: Actor, selection_id: int) -> None:
    """Its secrets go with it, and so does all that is known of its reader."""
    with _changing(pool, actor, selection_id, "unscheduled") as (session, saved):
        session.delete(_schedule_of(saved))
        session.execute(delete(copies).filter_by(selection_id=saved.id))
        saved.schedule, saved.changes = None, False
        saved.restart()


def send_now(pool: Pool, actor: Actor, selection_id: int, everything: bool = False) -> None:
    with _changing(pool, actor, selection_id, "sent") as (session, saved):
        schedule_id = _schedule_of(saved).id
        if saved.supplier_id:
            require_active(session, saved.supplier_id)
        if everything:
            saved.restart()
    schedules.run_now(pool, schedule_id)


def _find(session: Session, actor: Actor, selection_id: int, hold: bool = False) -> SavedSelection:
    query = (
        select(SavedSelection).filter_by(id=min(selection_id, MAX_ID)).where(*SavedSelection.open_to(actor))
    )
    saved = session.scalar(query.with_for_update(of=SavedSelection, key_share=True) if hold else query)
    if not saved:
        raise NotFound(f"There is no selection {selection_id}.")
    return saved


@contextmanager
def _changing(
    pool: Pool, actor: Actor, selection_id: int, action: str
) -> Iterator[tuple[Session, SavedSelection]]:
    actor.require_manager()
    with pool.transaction() as session:
        yield session, (saved := _find(session, actor, selection_id, hold=True))
        actor.audit(session, f"{action} selection", saved.name, saved.supplier_id)


def _schedule_of(saved: SavedSelection) -> Schedule:
    if not saved.schedule:
        raise Conflict("This selection is not sent. Give it an address and a schedule first.")
    return saved.schedule


def _names_of_others(session: Session, saved: SavedSelection) -> Sequence[str]:
    own = select(SavedSelection.name).filter_by(supplier_id=saved.supplier_id, consumer_id=saved.consumer_id)
    return session.scalars(own.where(SavedSelection.id != saved.id)).all()


def _checked_name(given: str, others: Sequence[str]) -> str:
    name = values.line(given) or ""
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise PoolError(f"Give the selection a name of at most {MAX_NAME_LENGTH} characters.")
    if file_stem(name) in map(file_stem, others):
        raise Conflict(f"Another selection's files are called {file_stem(name)} too. Choose another name.")
    return name


def _require_removals(selection: Selection, changes: bool) -> None:
    if changes and selection.format in STANDARDS:
        raise PoolError(
            "BMEcat and xChange are sent whole, since neither can name a removed record without all "
            "its data. For the changes alone, choose JSON Lines, CSV or XLSX."
        )
