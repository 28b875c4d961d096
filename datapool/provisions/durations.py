"""How long the work on provisions takes, counted in PostgreSQL so that all machines add to one histogram."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from sqlalchemy import BigInteger, Column, Double, Table, Text, text
from sqlalchemy.orm import Session

from datapool.database import Base

Step = Literal["staging", "publishing"]
BOUNDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600, math.inf)

durations = Table(
    "durations",
    Base.metadata,
    Column("step", Text, primary_key=True),
    # The first of BOUNDS that they did not exceed.
    Column("bound", Double, primary_key=True),
    Column("times", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)

_COUNT = text("""
    INSERT INTO durations AS d VALUES (:step, :bound, 1, :seconds)
    ON CONFLICT (step, bound) DO UPDATE SET times = d.times + 1, seconds = d.seconds + excluded.seconds
""")


@contextmanager
def timed(session: Session, step: Step) -> Iterator[None]:
    """Commits when the block has ended well, since other lanes wait for the row."""
    started = time.monotonic()
    yield
    seconds = time.monotonic() - started
    bound = next(bound for bound in BOUNDS if seconds <= bound)
    session.execute(_COUNT, {"step": step, "bound": bound, "seconds": seconds})
    session.commit()
