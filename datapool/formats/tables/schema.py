"""How a file's layout differs from the stored one."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Literal

import msgspec
from xxhash import xxh3_64_hexdigest

from datapool.formats.tables.binding import spelt_as
from datapool.formats.tables.layout import Column, ColumnType, Layout, RecordSet, folded

Marker = Literal["+", "−", "~"]  # noqa: RUF001
NEW: Marker = "+"
REMOVED: Marker = "−"  # noqa: RUF001
RETYPED: Marker = "~"
# How alike two names must be to suggest a rename by themselves.
LIKENESS = 0.6
MAX_COMPARED = 100


class SchemaChange(msgspec.Struct, frozen=True):
    marker: Marker
    record_set: str
    # None for a whole record set.
    column: str | None = None
    old_type: ColumnType | None = None
    new_type: ColumnType | None = None
    acknowledged: bool = False
    # Of a new or a removed column, among its record set's.
    position: int | None = None
    # What a new column or record set is.
    added: Column | RecordSet | None = None

    @property
    def id(self) -> str:
        """The same for the same difference in any delivery."""
        new_type = self.new_type if self.marker == RETYPED else None
        parts = [self.marker, folded(self.record_set), self.column and folded(self.column), new_type]
        return xxh3_64_hexdigest(msgspec.json.encode(parts))


def compare(stored: Layout, found: Layout) -> list[SchemaChange]:
    """Those that are not acknowledged come first."""
    new = {folded(record_set.name): record_set for record_set in found.record_sets}
    changes: list[SchemaChange] = []
    for old in stored.record_sets:
        same = new.pop(folded(old.name), None)
        changes += _of_columns(old, same) if same else [SchemaChange(REMOVED, old.name)]
    changes += [SchemaChange(NEW, record_set.name, added=record_set) for record_set in new.values()]
    marked = [msgspec.structs.replace(one, acknowledged=one.id in stored.acknowledged) for one in changes]
    return sorted(marked, key=lambda change: change.acknowledged)


def _of_columns(stored: RecordSet, found: RecordSet) -> Iterator[SchemaChange]:
    names = spelt_as([column.name for column in found.columns], stored)
    new = {name: (place, found.columns[place]) for place, name in enumerate(names)}
    for place, old in enumerate(stored.columns):
        if old.name not in new:
            yield SchemaChange(REMOVED, stored.name, old.name, old.type, position=place)
        elif (same := new.pop(old.name)[1]).type != old.type and not same.blank:
            yield SchemaChange(RETYPED, stored.name, old.name, old.type, same.type)
    for place, column in new.values():
        yield SchemaChange(NEW, stored.name, column.name, None, column.type, position=place, added=column)


def apply(layout: Layout, changes: Iterable[SchemaChange]) -> Layout:
    """Gives a new layout. A change that it already has does nothing."""
    changed = deepcopy(layout)
    for change in changes:
        changed.acknowledged = [one for one in changed.acknowledged if one != change.id]
        record_set = changed.record_set(change.record_set)
        if record_set and change.column is not None:
            _apply_to_columns(record_set.columns, change)
        elif record_set and change.marker == REMOVED:
            changed.record_sets.remove(record_set)
        elif not record_set and isinstance(change.added, RecordSet):
            changed.record_sets.append(deepcopy(change.added))
    for record_set in changed.record_sets:
        if record_set.parent and not changed.record_set(record_set.parent):
            record_set.parent = None
    return changed


def _apply_to_columns(columns: list[Column], change: SchemaChange) -> None:
    column = next((one for one in columns if one.name == change.column), None)
    if column and change.marker == REMOVED:
        columns.remove(column)
    elif column and change.new_type:
        column.type, column.blank = change.new_type, False
    elif not column and isinstance(change.added, Column):
        columns.insert(change.position or 0, deepcopy(change.added))


def likely_renames(changes: Iterable[SchemaChange], record_set: str | None = None) -> dict[str, str]:
    """For removed columns, the new one that each has probably become. It is for the user to confirm."""
    own = [one for one in changes if one.column and record_set in (None, one.record_set)][:MAX_COMPARED]
    removed, new = ([one for one in own if one.marker == marker] for marker in (REMOVED, NEW))
    pairs = [(old, one) for old in removed for one in new if old.record_set == one.record_set]
    renames: dict[str, str] = {}
    for old, one in sorted(pairs, key=lambda pair: _likeness(*pair), reverse=True):
        likely = _likeness(old, one) >= LIKENESS or (len(pairs) == 1 and _same_type(old, one))
        if likely and old.column and one.column and one.column not in renames.values():
            renames.setdefault(old.column, one.column)
    return renames


def _likeness(old: SchemaChange, new: SchemaChange) -> float:
    """Of their names. The same place with the same type is enough too."""
    names = SequenceMatcher(None, folded(old.column or ""), folded(new.column or "")).ratio()
    return names + LIKENESS * (old.position == new.position and _same_type(old, new))


def _same_type(old: SchemaChange, new: SchemaChange) -> bool:
    """Codes can be text in one file and whole numbers in the next."""
    return old.old_type == new.new_type or (old.old_type, new.new_type) == ("text", "number")
