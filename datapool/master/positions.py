"""The one order of all that changes what consumers see: publications, and changes of access."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    Index,
    Integer,
    ScalarSelect,
    Table,
    func,
    select,
    text,
)
from sqlalchemy.orm import Session

from datapool.database import PUBLICATION_LOCK, Base

# PostgreSQL's resolution. No two positions have the same time.
TICK = timedelta(microseconds=1)

positions = Table(
    "positions",
    Base.metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("at", DateTime(timezone=True), nullable=False),
    # History may have been pruned up to here, but for the version that each record had at this position.
    Column("horizon", Boolean, nullable=False, server_default="false"),
    # The pool was restored from a backup here, so readers may hold what it has lost.
    Column("restored", Boolean, nullable=False, server_default="false"),
    Index(None, "id", postgresql_where=text("horizon")),
    Index(None, "at", postgresql_where=text("restored")),
)


class Position(NamedTuple):
    id: int
    at: datetime


ORIGIN = Position(0, datetime.fromtimestamp(0, UTC))


def take_position(session: Session) -> Position:
    """Call this last, and commit soon: the lock makes numbers and times follow commit order.

    So whoever sees a position sees all before it, even if the clock is set back.
    """
    session.flush()
    session.execute(select(func.pg_advisory_xact_lock(PUBLICATION_LOCK, 0)))
    last = last_position(session.connection())
    taken = positions.insert().values(
        id=last.id + 1, at=func.greatest(func.clock_timestamp(), last.at + TICK)
    )
    return Position(*session.execute(taken.returning(positions.c.id, positions.c.at)).one())


def last_position(connection: Connection) -> Position:
    last = select(positions.c.id, positions.c.at).order_by(positions.c.id.desc()).limit(1)
    return Position(*connection.execute(last).first() or ORIGIN)


def horizon(connection: Connection) -> int:
    return connection.scalar(select(func.max(positions.c.id)).where(positions.c.horizon)) or 0


def last_restore() -> ScalarSelect[datetime]:
    return select(func.max(positions.c.at)).where(positions.c.restored).correlate(None).scalar_subquery()
