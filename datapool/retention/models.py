from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from datapool.database import Base

THE_PRUNING = 1


class Pruning(Base):
    """One row, once the pool has been pruned."""

    __tablename__ = "prunings"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    due_at: Mapped[datetime]
    # Of the last that left nothing undone.
    finished_at: Mapped[datetime | None]
