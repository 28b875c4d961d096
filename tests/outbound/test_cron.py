from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from datapool.errors import PoolError
from datapool.outbound.cron import checked_cron, next_due


def test_an_expression_is_tidied():
    assert checked_cron(" 30  6 * * MON-FRI ") == "30 6 * * mon-fri"
    assert [checked_cron(cron) for cron in ("@daily", "*/5 * * * *", "0 0 29 2 *")]


@pytest.mark.parametrize(
    "cron", ["", "daily", "0 6 * *", "0 6 * * * 0", "61 * * * *", "0 0 31 2 *", "R * * * *"]
)
def test_what_names_no_moment_is_refused(cron):
    with pytest.raises(PoolError, match="five cron fields"):
        checked_cron(cron)


@pytest.mark.parametrize("cron", ["* * * * *", "*/4 * * * *", "0,58 3,4 * * *"])
def test_runs_too_close_together_are_refused(cron):
    with pytest.raises(PoolError, match="5 minutes apart"):
        checked_cron(cron)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2027-03-26T12:00Z", ["27 01:30", "28 01:30", "29 00:30"]),
        ("2027-10-29T12:00Z", ["30 00:30", "31 00:30", "01 01:30"]),
    ],
)
def test_a_daily_run_happens_once_on_the_days_that_the_clock_changes(start, expected):
    moment = datetime.fromisoformat(start)
    for day in expected:
        moment = next_due("30 2 * * *", moment, ZoneInfo("Europe/Amsterdam"))
        assert f"{moment:%d %H:%M}" == day
