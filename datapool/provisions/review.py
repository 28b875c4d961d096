"""People's decisions: ticks, approval, rejection.

Each names the number of the run that the person looked at. None stands for the current one.
"""

from collections.abc import Collection
from datetime import datetime, time, timedelta
from typing import Literal

from sqlalchemy import update
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.database import now
from datapool.errors import Conflict, PoolError
from datapool.phrases import mark, say
from datapool.pool import Pool
from datapool.provisions.models import SUBJECTS, Provision, Run, State, Tick
from datapool.provisions.queries import load
from datapool.provisions.states import move
from datapool.settings import Settings

LATEST_PUBLICATION = timedelta(days=14)
MAX_REASON_LENGTH = 2000
# Why a provision is rejected without a reviewer's judgement.
DROP_REASONS = (mark("withdrawn"), mark("lapsed"), mark("superseded"))
_TICK_FIRST = {
    ("statistics",): say("Tick the statistics before approving."),
    ("reviews",): say("Tick the reviews before approving."),
    SUBJECTS: say("Tick the statistics and the reviews before approving."),
}

# A moment without a time zone is in the pool's.
When = Literal["now", "tomorrow"] | datetime


def tick(
    pool: Pool, actor: Actor, provision_id: int, run: int | None, subject: str, agreed: bool = True
) -> None:
    actor.require_reviewer()
    with pool.transaction() as session:
        provision = load(session, actor, provision_id, lock=True)
        _tick(session, actor, provision, _staged_run(provision, run), subject, agreed)


def approve(
    pool: Pool,
    actor: Actor,
    provision_id: int,
    run: int | None,
    when: When = "now",
    ticking: Collection[str] = (),
) -> None:
    """`ticking` sets those ticks first. If the approval is refused, they are not set either."""
    actor.require_reviewer()
    publish_at = _moment(when, pool.settings)
    with pool.transaction() as session:
        provision = load(session, actor, provision_id, lock=True)
        staged = _staged_run(provision, run)
        for subject in ticking:
            _tick(session, actor, provision, staged, subject, True)
        if missing := [subject for subject in SUBJECTS if not staged.tick_for(subject)]:
            raise Conflict(_TICK_FIRST[tuple(missing)])
        _require_two_people(provision, staged)
        detail = (
            "" if when == "now" else f"for {publish_at.astimezone(pool.settings.time_zone):%Y-%m-%d %H:%M %Z}"
        )
        move(session, actor, provision, State.approved, detail, publish_at=publish_at)
    pool.wake("lanes", provision.supplier_id)


def reject(pool: Pool, actor: Actor, provision_id: int, reason: str, run: int | None = None) -> None:
    actor.require_reviewer()
    reason = reason.strip().replace("\0", "")
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise PoolError(
            say("Say why you reject it, in at most {limit:,} characters.", limit=MAX_REASON_LENGTH)
        )
    with pool.transaction() as session:
        provision = load(session, actor, provision_id, lock=True)
        require_current(provision, run)
        # Nobody has judged a provision that is still queued.
        move(
            session,
            actor,
            provision,
            State.rejected,
            reason,
            reason=reason,
            dropped=provision.state == State.queued,
        )
    pool.wake("lanes", provision.supplier_id)


def withdraw(pool: Pool, actor: Actor, provision_id: int) -> None:
    """An uploader takes back a provision that has not been approved."""
    with pool.transaction() as session:
        provision = load(session, actor, provision_id, lock=True)
        if provision.state == State.approved:
            raise Conflict(
                say("Provision {id} is approved. A reviewer can still reject it.", id=provision_id)
            )
        drop(session, actor, provision, "withdrawn")
    pool.wake("lanes", provision.supplier_id)


def drop(
    session: Session, actor: Actor, provision: Provision, reason: Literal["withdrawn", "lapsed", "superseded"]
) -> None:
    move(session, actor, provision, State.rejected, reason, reason=reason, dropped=True)


def note_shown(pool: Pool, provision: Provision) -> None:
    if provision.state == State.staged and provision.run and provision.run_shown != provision.run.number:
        with pool.transaction() as session:
            session.execute(
                update(Provision).filter_by(id=provision.id).values(run_shown=provision.run.number)
            )


def require_current(provision: Provision, run: int | None) -> None:
    if run is not None and provision.run and provision.run.number != run:
        raise Conflict(say("The provision has been staged again since you looked. Review the new report."))


def _staged_run(provision: Provision, run: int | None) -> Run:
    if provision.state == State.waiting:
        raise Conflict(
            say("Provision {id} is waiting for answers. Answer its questions first.", id=provision.id)
        )
    if provision.state != State.staged or not provision.run:
        raise Conflict(
            say(
                "Provision {id} is {state}. Only a staged one can be ticked and approved.",
                id=provision.id,
                state=say(provision.state),
            )
        )
    require_current(provision, run)
    return provision.run


def _tick(session: Session, actor: Actor, provision: Provision, run: Run, subject: str, agreed: bool) -> None:
    if subject not in SUBJECTS:
        raise PoolError(say("There is a tick for the statistics and one for the reviews."))
    present = run.tick_for(subject)
    if agreed == bool(present):
        return
    if present:
        run.ticks.remove(present)
    else:
        run.ticks.append(Tick(subject=subject, by=actor.name))
        _require_two_people(provision, run)
    actor.audit(session, "ticked" if agreed else "unticked", subject, provision.supplier_id, provision.id)


def _require_two_people(provision: Provision, run: Run) -> None:
    if provision.supplier.two_people and len({tick.by for tick in run.ticks}) < len(run.ticks):
        raise Conflict(
            say(
                "{name} requires that two different people tick. Ask a colleague.",
                name=provision.supplier.name,
            )
        )


def _moment(when: When, settings: Settings) -> datetime:
    if when == "now":
        return now()
    if when == "tomorrow":
        return datetime.combine(settings.today() + timedelta(days=1), time(), settings.time_zone)
    moment = when if when.tzinfo else when.replace(tzinfo=settings.time_zone)
    # A form gives whole minutes, and the present one is not past yet.
    if not now() - timedelta(minutes=1) <= moment <= now() + LATEST_PUBLICATION:
        raise PoolError(
            say("Choose a moment between now and {days} days from now.", days=LATEST_PUBLICATION.days)
        )
    return moment
