from datetime import date, datetime
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Table, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from datapool.accounts.models import Consumer, Supplier
from datapool.database import Base, Code, now
from datapool.exports.selections import Selection
from datapool.outbound.models import OfCompany, Schedule


class SavedSelection(OfCompany, Base):
    __tablename__ = "selections"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    definition: Mapped[dict[str, Any]]
    schedule_id: Mapped[int | None] = mapped_column(
        ForeignKey("schedules.id", ondelete="SET NULL"), unique=True
    )
    # The schedule sends the changes, and not everything.
    changes: Mapped[bool] = mapped_column(default=False)
    # Of the last file that arrived: the moment after its snapshot, and its day. Unset, all is sent again.
    since: Mapped[datetime | None]
    sent_on: Mapped[date | None]
    # Counts the times that they were unset, so that a run which began before does not set them.
    restarts: Mapped[int] = mapped_column(default=0)

    schedule: Mapped[Schedule | None] = relationship(lazy="joined")
    supplier: Mapped[Supplier | None] = relationship(lazy="joined")
    consumer: Mapped[Consumer | None] = relationship(lazy="joined")

    @property
    def company_name(self) -> str:
        company = self.supplier or self.consumer
        return company.name if company else "the operator"

    @property
    def selection(self) -> Selection:
        return msgspec.convert(self.definition, Selection)

    def restart(self) -> None:
        self.since, self.sent_on, self.restarts = None, None, (self.restarts or 0) + 1


# The records that the reader of a selection's files has, or may have.
copies = Table(
    "selection_copies",
    Base.metadata,
    Column("selection_id", Integer, ForeignKey("selections.id", ondelete="CASCADE"), primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    # As it was sent. A later one may be hidden from the reader.
    Column("number", Code),
    # `held`, or else `coming` or `going` in a file that is not known to have arrived.
    Column("state", Text, nullable=False),
)


class Export(OfCompany, Base):
    """One file that was downloaded or sent. The file is not kept, but the list of its losses is."""

    __tablename__ = "exports"

    id: Mapped[int] = mapped_column(primary_key=True)
    selection_id: Mapped[int | None] = mapped_column(ForeignKey("selections.id", ondelete="SET NULL"))
    file_name: Mapped[str]
    made_by: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    # From here the change feed gives exactly what the file lacks.
    cursor: Mapped[str]
    # `running`, and then `finished` or `failed`.
    state: Mapped[str] = mapped_column(default="running")
    records_left_out: Mapped[int] = mapped_column(default=0)
    values_altered: Mapped[int] = mapped_column(BigInteger, default=0)
