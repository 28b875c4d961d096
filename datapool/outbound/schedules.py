"""Setting up a schedule. The kind of job that it is for decides who may."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from sqlalchemy import update

from datapool.accounts.companies import email_address
from datapool.database import now
from datapool.outbound.cron import checked_cron, next_due
from datapool.outbound.models import Schedule
from datapool.outbound.remotes import RemoteForm, remote_from
from datapool.pool import Pool
from datapool.settings import Settings


class ScheduleForm(RemoteForm, kw_only=True):
    cron: Annotated[str, msgspec.Meta(max_length=200)] = ""
    email: Annotated[str, msgspec.Meta(max_length=500)] = ""
    paused: bool = False


def configure(settings: Settings, schedule: Schedule, form: ScheduleForm, schemes: Sequence[str]) -> None:
    """For a new schedule or a stored one. A refusal leaves it as it was."""
    remote = remote_from(settings, form, schemes, schedule.remote if schedule.stored_remote else None)
    cron, email = checked_cron(form.cron), form.email.strip() and email_address(form.email)
    if (cron, form.paused) != (schedule.cron, schedule.paused):
        schedule.due_at = None if form.paused else next_due(cron, now(), settings.time_zone)
    schedule.remote, schedule.cron, schedule.email, schedule.paused = remote, cron, email, form.paused


def run_now(pool: Pool, schedule_id: int) -> None:
    """Also a paused one, once. If it is running, it runs again afterwards."""
    with pool.transaction() as session:
        session.execute(update(Schedule).filter_by(id=schedule_id).values(due_at=now()))
    pool.wake("schedules")
