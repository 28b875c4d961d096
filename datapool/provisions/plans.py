"""The stored versions of each channel's transfer plan."""

from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import JSON, ForeignKey, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from datapool.database import Base, now
from datapool.plans.model import TransferPlan


class PlanVersion(Base):
    """Never changed. The one with the highest number is in force."""

    __tablename__ = "plan_versions"

    channel_id: Mapped[int] = mapped_column(ForeignKey("channels.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    # Not JSONB, which would reorder the value mappings.
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    note: Mapped[str] = mapped_column(default="")
    saved_by: Mapped[str]
    saved_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def transfer_plan(self) -> TransferPlan:
        return msgspec.convert(self.document, TransferPlan)


def version_in_force(session: Session, channel_id: int) -> PlanVersion | None:
    query = select(PlanVersion).filter_by(channel_id=channel_id).order_by(PlanVersion.number.desc())
    return session.scalar(query.limit(1))
