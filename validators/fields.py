"""Level 3: single fields."""

from collections.abc import Iterator

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, flaws, on_entries


@on_entries(
    declare("missing-text", 3, "error", "A record has no description", "Give it a short description.")
)
def missing_text(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.intent == "store":
        every = entry.partials[0].record.texts.values()
        if not any(texts.short or texts.long or texts.very_short for texts in every):
            yield Breach(say("The record has no description in any language."), "texts")


@on_entries(
    declare(
        "unreadable-value",
        3,
        "warning",
        "A number or date cannot be read",
        "Write numbers as 1234.5 and dates as 2027-12-31.",
    )
)
def unreadable_value(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "value", "{problem}. It is left out.")
