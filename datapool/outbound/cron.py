"""Cron expressions, read in the pool's time zone."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from croniter import croniter

from datapool.database import now
from datapool.errors import PoolError

SHORTEST_INTERVAL = timedelta(minutes=5)

# croniter also takes seconds, years, and `R` for a random value.
_PLAIN = re.compile(r"@[a-z]+|((?!r)\S+ ){4}(?!r)\S+")


def checked_cron(text: str) -> str:
    cron = " ".join(text.lower().split())
    try:
        if not _PLAIN.fullmatch(cron):
            raise ValueError
        moments = croniter(cron, now())
        upcoming = [moments.get_next(datetime) for _ in range(50)]
    except ValueError:
        raise PoolError(
            "The schedule must be five cron fields (minute, hour, day, month, weekday) that name a moment "
            "which exists, such as 30 6 * * 1-5."
        ) from None
    if min(later - earlier for earlier, later in pairwise(upcoming)) < SHORTEST_INTERVAL:
        raise PoolError(f"Runs must be at least {SHORTEST_INTERVAL.seconds // 60} minutes apart.")
    return cron


def next_due(cron: str, after: datetime, time_zone: ZoneInfo) -> datetime:
    """By the wall clock: given a zone, croniter would run a daily job twice when summer time ends."""
    wall_times = croniter(cron, after.astimezone(time_zone).replace(tzinfo=None))
    moment = after
    while moment <= after:
        moment = wall_times.get_next(datetime).replace(tzinfo=time_zone).astimezone(UTC)
    return moment
