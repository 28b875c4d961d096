"""Level 2: how a record is built."""

from collections.abc import Iterator

from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, flaws, on_entries


@on_entries(
    declare(
        "misplaced-element",
        2,
        "error",
        "A record is built wrongly",
        "Check the record's start and end tags around that line.",
    )
)
def misplaced_element(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "structure")
