"""Running a schedule that is due: once, however many workers there are, and again if its worker dies."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Update, func, select, update
from sqlalchemy.orm import Session

from datapool.database import SCHEDULE_LOCK, now
from datapool.leases import lease, leased, write_instead
from datapool.outages import is_outage
from datapool.outbound.cron import next_due
from datapool.outbound.failures import explained, recipients
from datapool.outbound.models import Schedule
from datapool.outbound.remotes import Remote
from datapool.pool import Pool
from datapool.settings import Settings

# After each failure in a row, unless the schedule comes round sooner.
RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (5, 15, 60, 240))
MAIL_AT_FAILURE = 3
MAX_ATTEMPTS = 3
# Longer than a lane's, since each try calls on another's server.
PAUSE_AFTER_OUTAGE = timedelta(minutes=1)
_OUTAGE = "The pool could not reach one of its servers or its disk, and tries again."
# So that one company's slow server leaves threads for the others.
MAX_RUNNING_PER_COMPANY = 2

SendNotice = Callable[[Session, Sequence[str], str, str], None]

# This process's runs, as they started.
_under_way: set[Schedule] = set()


class Job(NamedTuple):
    """A kind of scheduled job. `service.jobs.SCHEDULED` lists them."""

    kind: str
    # Takes the schedule's id and remote, and says what it did. It fails by raising a `PoolError`.
    run: Callable[[Pool, int, Remote], str]
    # For the e-mail: what a schedule is called, and the path of its page.
    describe: Callable[[Session, int], tuple[str, str]]


def _due() -> ColumnElement[bool]:
    rested = Schedule.outcome.is_distinct_from(_OUTAGE) | (Schedule.ended_at <= now() - PAUSE_AFTER_OUTAGE)
    return (Schedule.due_at <= now()) & rested & Schedule.owner_is_active()


def unattended(pool: Pool) -> list[int]:
    """The schedules that are due with nobody at them, the longest waiting first."""
    running = Schedule.id.in_(leased(SCHEDULE_LOCK))
    company = (Schedule.supplier_id, Schedule.consumer_id)
    place = func.row_number().over(partition_by=company, order_by=(running.desc(), Schedule.due_at))
    due = select(Schedule.id, Schedule.due_at, running.label("running"), place.label("place"))
    ranked = due.where(_due()).subquery()
    query = select(ranked.c.id).where(~ranked.c.running, ranked.c.place <= MAX_RUNNING_PER_COMPANY)
    with pool.transaction() as session:
        return list(session.scalars(query.order_by(ranked.c.due_at)))


def run(pool: Pool, schedule_id: int, jobs: Sequence[Job], send_notice: SendNotice) -> None:
    """Does nothing if it is not due, or if another is at it."""
    with lease(pool, SCHEDULE_LOCK, schedule_id) as session:
        due = select(Schedule).filter_by(id=schedule_id).where(_due()).with_for_update(key_share=True)
        if not session or not (started := session.scalar(due)):
            return
        started.attempts += 1
        session.commit()
        session.expunge(started)

        job = next(job for job in jobs if job.kind == started.kind)
        _under_way.add(started)
        try:
            _run_and_record(pool, session, started, job, send_notice)
        except Exception as error:
            if is_outage(error):
                stalled = _uncounted(started).values(ended_at=now(), outcome=_OUTAGE)
                write_instead(pool, session, [stalled], patient=True)
            raise
        finally:
            _under_way.remove(started)


def give_back_tries(pool: Pool) -> None:
    """For a process that is stopping, and so may cut its runs short."""
    for started in _under_way.copy():
        with pool.transaction() as session:
            session.execute(_uncounted(started))


def _run_and_record(
    pool: Pool, session: Session, started: Schedule, job: Job, send_notice: SendNotice
) -> None:
    remote = started.remote
    succeeded, outcome = _attempt(pool, job, started, remote)

    schedule = session.get(Schedule, started.id, with_for_update={"key_share": True})
    if not schedule:
        return
    schedule.attempts, schedule.ended_at, schedule.outcome = 0, now(), outcome
    schedule.failures = 0 if succeeded else schedule.failures + 1
    # What a user has changed meanwhile stands.
    if schedule.remote == started.remote:
        schedule.remote = remote
    if schedule.due_at == started.due_at:
        schedule.due_at = _next_run(pool.settings, schedule)
    if schedule.failures == MAIL_AT_FAILURE:
        subject, text = _notice(pool.settings, outcome, *job.describe(session, started.id))
        send_notice(session, recipients(session, schedule), subject, text)
    session.commit()


def _uncounted(started: Schedule) -> Update:
    """It stays due. The lease may be lost, and another's run may have ended meanwhile."""
    own = update(Schedule).filter_by(id=started.id, ended_at=started.ended_at)
    return own.values(attempts=func.least(Schedule.attempts, started.attempts - 1))


def _attempt(pool: Pool, job: Job, schedule: Schedule, remote: Remote) -> tuple[bool, str]:
    if schedule.attempts > MAX_ATTEMPTS:
        return False, f"The run broke off {MAX_ATTEMPTS} times. Tell the pool's operator."
    try:
        return True, job.run(pool, schedule.id, remote)
    except Exception as error:
        if is_outage(error):
            raise
        return False, explained(error)


def _next_run(settings: Settings, schedule: Schedule) -> datetime | None:
    if schedule.paused:
        return None
    regular = next_due(schedule.cron, now(), settings.time_zone)
    if 0 < schedule.failures <= len(RETRY_WAITS):
        return min(regular, now() + RETRY_WAITS[schedule.failures - 1])
    return regular


def _notice(settings: Settings, outcome: str, name: str, path: str) -> tuple[str, str]:
    return f"{name} keeps failing", (
        f"{name} has failed {MAIL_AT_FAILURE} times in a row:\n\n{outcome}\n\n"
        "The pool goes on trying, and does not write again until it has worked in between.\n"
        f"{settings.url}{path}\n"
    )
