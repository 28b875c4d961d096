"""Scheduled imports: a channel fetches its file from a remote, into the ordinary intake."""

import hashlib
from contextlib import closing
from urllib.parse import quote

from sqlalchemy import ForeignKey, delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from datapool.accounts.actors import Actor
from datapool.accounts.channels import find_channel
from datapool.accounts.companies import require_active
from datapool.accounts.models import Channel, Supplier
from datapool.database import Base
from datapool.errors import Conflict, PoolError
from datapool.outbound import schedules, transfers
from datapool.outbound.models import Schedule
from datapool.outbound.remotes import FETCH_SCHEMES, Remote
from datapool.outbound.scheduler import Job
from datapool.pool import Pool
from datapool.provisions import intake
from datapool.storage.uploads import Upload


class ScheduledImport(Base):
    __tablename__ = "scheduled_imports"

    channel_id: Mapped[int] = mapped_column(ForeignKey("channels.id"), primary_key=True)
    schedule_id: Mapped[int] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"), unique=True)
    # The last one that it made, and the SHA-256 of that one's file.
    provision_id: Mapped[int | None] = mapped_column(ForeignKey("provisions.id"))
    digest: Mapped[str | None]

    channel: Mapped[Channel] = relationship(lazy="joined", innerjoin=True)
    schedule: Mapped[Schedule] = relationship(lazy="joined", innerjoin=True)


def get_import(pool: Pool, actor: Actor, supplier: str, channel: str) -> ScheduledImport | None:
    with pool.transaction() as session:
        return session.get(ScheduledImport, _channel(session, actor, supplier, channel).id)


def save_import(pool: Pool, actor: Actor, supplier: str, channel: str, form: schedules.ScheduleForm) -> None:
    with pool.transaction() as session:
        found = _channel(session, actor, supplier, channel)
        intake.take_turns(session, found.supplier_id)  # Or a double click would add two.
        scheduled = session.get(ScheduledImport, found.id) or ScheduledImport(
            channel_id=found.id, schedule=Schedule(kind=JOB.kind, supplier_id=found.supplier_id)
        )
        schedules.configure(pool.settings, scheduled.schedule, form, FETCH_SCHEMES)
        url = scheduled.schedule.remote.url
        if url.origin.scheme != "https" and not url.file_path.rpartition("/")[2]:
            raise PoolError("The address names a folder. Add the name of the file.")
        session.add(scheduled)
        actor.audit(session, "scheduled import", f"{channel} from {url.origin.host}", found.supplier_id)


def remove_import(pool: Pool, actor: Actor, supplier: str, channel: str) -> None:
    with pool.transaction() as session:
        scheduled = _existing(session, actor, supplier, channel)
        stop_fetching(session, scheduled.channel_id)
        actor.audit(session, "removed scheduled import", channel, scheduled.channel.supplier_id)


def stop_fetching(session: Session, channel_id: int) -> None:
    """Its secrets go with it."""
    own = select(ScheduledImport.schedule_id).filter_by(channel_id=channel_id)
    session.execute(delete(Schedule).where(Schedule.id.in_(own)))


def fetch_now(pool: Pool, actor: Actor, supplier: str, channel: str, even_unchanged: bool = False) -> None:
    with pool.transaction() as session:
        scheduled = _existing(session, actor, supplier, channel)
        require_active(session, scheduled.channel.supplier_id)
        if even_unchanged:
            scheduled.digest = None
    schedules.run_now(pool, scheduled.schedule_id)


def _channel(session: Session, actor: Actor, supplier: str, name: str) -> Channel:
    actor.require_administrator()
    return find_channel(session, actor, supplier, name)


def _existing(session: Session, actor: Actor, supplier: str, channel: str) -> ScheduledImport:
    scheduled = session.get(ScheduledImport, _channel(session, actor, supplier, channel).id)
    if not scheduled:
        raise Conflict(f"The channel {channel} fetches no file. Give it an address and a schedule first.")
    return scheduled


def _of_schedule(session: Session, schedule_id: int) -> tuple[ScheduledImport, Supplier]:
    scheduled = session.scalars(select(ScheduledImport).filter_by(schedule_id=schedule_id)).one()
    return scheduled, session.get_one(Supplier, scheduled.channel.supplier_id)


def _fetch(pool: Pool, schedule_id: int, remote: Remote) -> str:
    with pool.transaction() as session:
        scheduled, supplier = _of_schedule(session, schedule_id)
        if scheduled.channel.deleted_at:
            stop_fetching(session, scheduled.channel_id)
            return "The channel is deleted."
    actor, channel = Actor("the schedule", "uploader", supplier.id), scheduled.channel.name
    intake.admit(pool, actor, supplier.code, channel)
    with closing(Upload(pool.settings)) as upload:
        name = transfers.fetch(pool.settings, remote, upload.file)
        upload.file.flush()
        with upload.path.open("rb") as fetched:
            digest = hashlib.file_digest(fetched, "sha256").hexdigest()
        if digest == scheduled.digest:
            return f"The file has not changed since provision {scheduled.provision_id}."
        # If this run breaks off after the intake, the next finds its provision by this key.
        key = f"schedule {schedule_id} after {scheduled.provision_id}: {digest}"
        provision = intake.submit(pool, actor, supplier.code, upload, name, None, channel, key)
    with pool.transaction() as session:
        own = update(ScheduledImport).filter_by(schedule_id=schedule_id)
        session.execute(own.values(provision_id=provision.id, digest=digest))
    return f"Fetched {provision.file_name} as provision {provision.id}."


def _describe(session: Session, schedule_id: int) -> tuple[str, str]:
    scheduled, supplier = _of_schedule(session, schedule_id)
    channel = scheduled.channel.name
    path = f"/suppliers/{supplier.code}/channels/{quote(channel)}/fetching"
    return f"The scheduled import of {supplier.name} on the channel {channel}", path


JOB = Job("import", _fetch, _describe)
