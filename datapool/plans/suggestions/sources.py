"""A sample's columns, each with what its header says and what its values are."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from datapool.formats.tables import Table
from datapool.formats.tables.cells import bare
from datapool.formats.tables.layout import Column, RecordSet
from datapool.plans.model import Assignment
from datapool.plans.suggestions.headers import Header, read_header
from datapool.plans.suggestions.model import Candidate

SAMPLES = 3
MAX_SAMPLE_LENGTH = 80
MAX_TEXT_LENGTH = 500
# Of a column's values, for it to count as what they are.
MOST = 0.8


@dataclass(frozen=True)
class Source:
    # As the plan names it.
    name: str
    column: Column
    table: Table
    header: Header
    # It is a column of the record set around the plan's own.
    inherited: bool = False

    @property
    def cells(self) -> list[str]:
        return self.table.sample[self.column.name]

    @cached_property
    def texts(self) -> list[str]:
        """Of the filled cells."""
        return [text[:MAX_TEXT_LENGTH] for text in self._read(bare) if text != "-"]

    @cached_property
    def numbers(self) -> list[str]:
        return self._read(self.table.reader(self.column.name, "number")) if self.is_a("number") else []

    @property
    def in_script(self) -> str:
        return f"column({json.dumps(self.name, ensure_ascii=False)})"

    @property
    def rank(self) -> int:
        """A plain header goes before a vague one, `Name` before `Name 2`, and an own column before others."""
        return 4 * self.inherited + 2 * self.header.vague + (self.header.number == 2)

    def is_a(self, type: str) -> bool:
        return self.column.type == type and not self.column.blank

    def mostly(self, fits: Callable[[str], object]) -> bool:
        """True of a blank column too."""
        return sum(bool(fits(text)) for text in self.texts) >= MOST * len(self.texts)

    def meaning(self, meaning: str) -> Source:
        return replace(self, header=self.header._replace(meaning=meaning))

    def into(self, target: str, script: str | None = None, mapping: str | None = None) -> Assignment:
        """Blank cells erase nothing."""
        column = None if script else self.name
        return Assignment(target, True, column, script=script, only_if_filled=True, mapping=mapping)

    def candidate(self, **additions: Any) -> Candidate:
        samples = [text[:MAX_SAMPLE_LENGTH] for text in dict.fromkeys(self.texts)][:SAMPLES]
        return Candidate(self.name, samples, **additions)

    def _read(self, read: Callable[[str], Any]) -> list[str]:
        found = []
        for cell in self.cells:
            with suppress(ValueError):
                found.append(read(cell))
        return [value for value in found if value]


def sources_of(record_set: RecordSet, table: Table) -> list[Source]:
    present = set(table.columns)
    columns = [column for column in record_set.columns if column.name in present]
    return [Source(column.name, column, table, read_header(column.name)) for column in columns]


def meaning_so(sources: list[Source], *meanings: str) -> list[Source]:
    return [source for source in sources if source.header.meaning in meanings]


def the_one(sources: list[Source]) -> Source | None:
    """The best, unless another is as good."""
    lowest = min((source.rank for source in sources), default=0)
    best = [source for source in sources if source.rank == lowest]
    return best[0] if len(best) == 1 else None


def fixed(target: str, value: str) -> Assignment:
    return Assignment(target, True, fixed=value)
