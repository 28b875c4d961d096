"""What a delivery's report says of the file's columns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from datapool.formats.delivery import ColumnChanges
from datapool.formats.tables import schema
from datapool.formats.tables.layout import CONTENTS
from datapool.phrases import Phrase, say
from datapool.plans.compiling import Compiler
from datapool.plans.places import Place
from datapool.plans.suggestions.renames import proposed_renames
from datapool.records.entry import Flaw


class ColumnNotes:
    def __init__(
        self, compiler: Compiler, changes: list[schema.SchemaChange], renames: Mapping[str, str]
    ) -> None:
        self._transfer_plan, self._changes, self._renames = compiler.transfer_plan, changes, renames
        self._delivered = {
            name: one.table.columns if one.table else [] for name, one in compiler.sheets.items()
        }
        # By record set and column, the first place that reads it.
        self._used: dict[str, dict[str, Place]] = defaultdict(dict)
        for use in compiler.uses:
            self._used[use.record_set].setdefault(use.column, use.place)
        # One that is read from another column is still asked about, so that the answer can be changed.
        self._missing = [
            (record_set, column)
            for record_set, columns in self._used.items()
            for column in columns
            if column not in self._delivered[record_set]
        ]

    def to_map(self) -> ColumnChanges:
        missing = sorted({column for _, column in self._missing})
        if not missing:
            return ColumnChanges()
        new = [one.column for one in self._changes if one.marker == schema.NEW and one.column]
        likely = {old: name for old, name in proposed_renames(self._changes).items() if old in missing}
        return ColumnChanges(missing, new, likely)

    def flaws(self, informative: Collection[str]) -> list[Flaw]:
        missing = [Flaw("column", *pair, self._why_missing(*pair), 0) for pair in self._missing]
        return [*missing, *self._unused(informative), *self._changed()]

    def _why_missing(self, record_set: str, column: str) -> Phrase:
        if (other := self._renames.get(column)) in self._delivered[record_set]:
            return say("Column {column} is read from {other}", column=column, other=other)
        return say(
            "The file has no column {column} in {record_set}. It is used in: {place}",
            column=column,
            record_set=record_set,
            place=self._used[record_set][column].spelt(self._transfer_plan),
        )

    def _unused(self, informative: Collection[str]) -> Iterator[Flaw]:
        for record_set, columns in self._delivered.items():
            renamed = (self._renames.get(column) for own, column in self._missing if own == record_set)
            read = {*self._used[record_set], *renamed, *informative}
            if names := ", ".join(name for name in columns if name not in read):
                problem = say(
                    "No plan reads these columns of {record_set}: {names}", record_set=record_set, names=names
                )
                yield Flaw("unused", record_set, names, problem, 0)

    def _changed(self) -> Iterator[Flaw]:
        for change in self._changes:
            name = change.column or change.record_set
            is_asked = change.marker == schema.REMOVED and name in self._used[change.record_set]
            if not (change.acknowledged or is_asked):
                yield Flaw("schema", change.record_set, f"{change.marker} {name}", _spelt(change, name), 0)


def _spelt(change: schema.SchemaChange, name: str) -> Phrase:
    if change.marker == schema.RETYPED:
        assert change.old_type and change.new_type
        old, new = CONTENTS[change.old_type], CONTENTS[change.new_type]
        return say("{name} held {old}, and now holds {new}", name=name, old=old, new=new)
    return (
        say("{name} is new", name=name) if change.marker == schema.NEW else say("{name} is gone", name=name)
    )
