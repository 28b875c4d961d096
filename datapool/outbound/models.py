from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, ForeignKey, exists
from sqlalchemy.orm import Mapped, mapped_column

from datapool.accounts.actors import THE_POOL, Actor
from datapool.accounts.models import Supplier
from datapool.database import Base, now
from datapool.outbound.remotes import Remote


class OfCompany:
    """Belongs to a supplier, to a consumer or, with neither, to the operator."""

    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("suppliers.id"))
    consumer_id: Mapped[int | None] = mapped_column(ForeignKey("consumers.id"))

    @classmethod
    def open_to(cls, actor: Actor) -> list[ColumnElement[bool]]:
        own = [cls.supplier_id == actor.supplier_id, cls.consumer_id == actor.consumer_id]
        return [] if actor.is_operator else own

    @property
    def reader(self) -> Actor:
        """It sees what its company sees, whoever set it up."""
        if self.consumer_id:
            return Actor(THE_POOL.name, "consumer", consumer_id=self.consumer_id)
        return (
            Actor(THE_POOL.name, "uploader", supplier_id=self.supplier_id) if self.supplier_id else THE_POOL
        )


class Owned(OfCompany):
    """A company's unattended work."""

    # Who hears that it keeps failing, in place of the owner's people.
    email: Mapped[str] = mapped_column(default="")

    @classmethod
    def owner_is_active(cls) -> ColumnElement[bool]:
        return ~exists().where(Supplier.id == cls.supplier_id, Supplier.suspended_at.is_not(None))


class Schedule(Owned, Base):
    """When a job runs, with which remote, and how it last went. Each kind's own table refers to it."""

    __tablename__ = "schedules"

    id: Mapped[int] = mapped_column(primary_key=True)
    # The name of its `Job`.
    kind: Mapped[str]
    cron: Mapped[str]
    stored_remote: Mapped[dict[str, Any]] = mapped_column("remote")
    paused: Mapped[bool] = mapped_column(default=False)
    # It stays in the past until the run has ended, so one that broke off is still due.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    # Runs that were started since one last ended.
    attempts: Mapped[int] = mapped_column(default=0)
    ended_at: Mapped[datetime | None]
    outcome: Mapped[str | None]
    # In a row, up to the last run.
    failures: Mapped[int] = mapped_column(default=0)

    @property
    def is_due(self) -> bool:
        return bool(self.due_at and self.due_at <= now())

    @property
    def remote(self) -> Remote:
        return msgspec.convert(self.stored_remote, Remote)

    @remote.setter
    def remote(self, remote: Remote) -> None:
        self.stored_remote = msgspec.to_builtins(remote)
