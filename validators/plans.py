"""What a transfer plan meets in a file."""

from collections.abc import Iterator

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Finding, Rules, declare, flaws, on_entries

UNUSED_COLUMNS = declare(
    "unused-columns",
    1,
    "action",
    "Columns are not read",
    "Nothing, if buyers can do without them. Otherwise assign them in the channel's transfer plan.",
    adjustable=False,
)
SCHEMA_CHANGED = declare(
    "schema-changed",
    1,
    "action",
    "The file's columns differ from the channel's layout",
    "Apply or acknowledge the change in the channel's schema review.",
    adjustable=False,
)
PASSED_OVER = declare(
    "passed-over",
    1,
    "action",
    "The transfer plan passes over records",
    "Nothing, if its filter, its condition and its setting for new items are as you mean them.",
    adjustable=False,
)
NOT_REMOVED = declare(
    "not-removed",
    8,
    "action",
    "A complete file removes nothing",
    "Switch on removed item in the transfer plan, and deliver every column by which records are recognised.",
    adjustable=False,
)
NUMBER_TAKEN = declare(
    "number-taken",
    8,
    "error",
    "A record would get the number of another",
    "Give it a number of its own, or first remove or renumber the other record.",
    adjustable=False,
)


@on_entries(
    declare(
        "plan-failed",
        3,
        "error",
        "A script fails, or a value that steers the plan cannot be read",
        "Mend the row or the script that the message names.",
        adjustable=False,
    ),
    having="flaws",
)
def plan_failed(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "plan")


@on_entries(
    declare(
        "unusable-key",
        4,
        "error",
        "A row's key names no record, or several",
        "Give each record a key of its own. If rows with one key are one record, switch grouping on.",
        adjustable=False,
    ),
    having="flaws",
)
def unusable_key(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "key")


def passed_over(count: int) -> list[Finding]:
    message = say("Records that are passed over, and stay as they are: {count}.", count=count)
    return [PASSED_OVER.finding(message)] if count else []
