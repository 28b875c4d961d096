from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, ForeignKey, exists
from sqlalchemy.orm import Mapped, mapped_column

from datapool.accounts.models import Supplier
from datapool.database import Base, now
from datapool.outbound.remotes import Remote


class Owned:
    """Unattended work for a supplier, for a consumer or, with neither, for the operator."""

    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("suppliers.id"))
    consumer_id: Mapped[int | None] = mapped_column(ForeignKey("consumers.id"))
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
