"""From a tree of named values to tables: what repeats is a record set, and the rest are its columns."""

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from datapool.errors import UnreadableFile
from datapool.formats.tables.cells import CELL_SEPARATOR
from datapool.formats.tables.layout import Layout, folded
from datapool.formats.tables.table import (
    Table,
    check_record_sets,
    check_size,
    check_width,
    fill_out,
    row_too_large,
)
from datapool.phrases import say
from datapool.settings import Settings

# No element can have this name.
ROOT = "(root)"
# The name of a part that is its owner's own text.
TEXT = ""
# As a part's line: it is a member of an array, so it repeats even where there is one.
LISTED = -1
MAX_PLACES = 50_000

# A name, a raw cell or further parts, and a line if there is one.
type Part = tuple[str, str | Iterable[Part], int | None]

_RECORD = re.compile(r"(produ(ct|kt|it)|arti(cle|kel)|item|offer)(s|e|en)?", re.IGNORECASE)
_IDENTITY = re.compile(
    r"@?(sku|ean|gtin|(art(icle|ikel)?|item)[_-]?(nr|no|number|nummer|code))", re.IGNORECASE
)


@dataclass(eq=False)
class _RecordSet:
    name: str
    parent: _RecordSet | None
    columns: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    lines: array[int] = field(default_factory=lambda: array("L"))
    parents: array[int] = field(default_factory=lambda: array("L"))


@dataclass(eq=False, slots=True)
class _Place:
    """One path into the tree."""

    path: tuple[str, ...]
    record_set: _RecordSet
    # Where the record set's own path ends.
    start: int
    is_row: bool
    children: dict[str, _Place] = field(default_factory=dict)
    column: int | None = None


def read_tree(tree: Callable[[], Iterable[Part]], layout: Layout, settings: Settings) -> dict[str, Table]:
    """The main record set comes first. The tree is walked again if more repeats than was expected."""
    repeating = {folded(record_set.name) for record_set in layout.record_sets}
    while True:
        walk = _Walk(repeating, settings)
        walk.add_row(walk.root, tree(), 1)
        main = _main_place(walk.root)
        # So that a sample of one product stands for a file of many.
        if not any(record_set.columns for record_set in layout.record_sets) and not main.is_row:
            walk.surprises.add(main)
        repeating |= {folded("/".join(place.path)) for place in walk.surprises}
        if not walk.surprises:
            return _tables(walk.record_sets, main.record_set, settings)


class _Walk:
    def __init__(self, repeating: set[str], settings: Settings) -> None:
        self.repeating, self.settings = repeating, settings
        self.root = _Place((), _RecordSet(ROOT, None), 0, True)
        self.record_sets = [self.root.record_set]
        self.places = self.size = 0
        # Places that were taken for columns, and turned out to repeat.
        self.surprises: set[_Place] = set()

    def add_row(self, place: _Place, value: str | Iterable[Part], line: int | None) -> None:
        own = place.record_set
        cells = [""] * len(own.columns)
        self._fill(place, cells, [(TEXT, value, None)] if isinstance(value, str) else value)
        row = CELL_SEPARATOR.join(cells)
        line = line if line and line != LISTED else len(own.rows) + 1
        if len(row) > self.settings.max_record_bytes:
            raise row_too_large(line, self.settings)
        self.size += len(row)
        check_size(self.size, self.settings)
        own.rows.append(row)
        own.lines.append(line)
        if own.parent:
            # The parent's row is added when it ends.
            own.parents.append(len(own.parent.rows))

    def _fill(self, place: _Place, cells: list[str], parts: Iterable[Part]) -> None:
        seen = set()
        for name, value, line in parts:
            child = place.children.get(name) or self._new_place(place, name, line == LISTED)
            if child.is_row:
                self.add_row(child, value, line)
                continue
            if child in seen or line == LISTED:
                self.surprises.add(child)
            seen.add(child)
            if not isinstance(value, str):
                self._fill(child, cells, value)
                continue
            if child.column is None:
                child.column = self._column(child)
            if child.column >= len(cells):
                cells += [""] * (child.column + 1 - len(cells))
            cells[child.column] = value

    def _new_place(self, owner: _Place, name: str, listed: bool) -> _Place:
        self.places += 1
        if self.places > MAX_PLACES:
            raise UnreadableFile(
                say("The file has over the limit of {limit:,} differently named values.", limit=MAX_PLACES)
            )
        path = (*owner.path, name) if name else owner.path
        if len(path) > self.settings.max_nesting_depth:
            raise too_deep(self.settings)
        place = _Place(path, owner.record_set, owner.start, False)
        if name and (listed or folded("/".join(path)) in self.repeating):
            own = "/".join(path)
            # A JSON key can look like a path.
            while any(own == other.name for other in self.record_sets):
                own += "'"
            place = _Place(path, _RecordSet(own, owner.record_set), len(path), True)
            self.record_sets.append(place.record_set)
            check_record_sets(len(self.record_sets))
        owner.children[name] = place
        return place

    def _column(self, place: _Place) -> int:
        """An element is one column, whether or not it has attributes."""
        columns = place.record_set.columns
        name = "/".join(place.path[place.start :] or place.path[-1:]) or ROOT
        if name not in columns:
            columns.append(name)
            check_width(len(columns))
        return columns.index(name)


def too_deep(settings: Settings) -> UnreadableFile:
    return UnreadableFile(
        say("The file is nested deeper than the limit of {limit} levels.", limit=settings.max_nesting_depth)
    )


def _main_place(root: _Place) -> _Place:
    """The outermost that is called a product or has a product's number, else the one with the most rows."""
    places = [root]
    for place in places:
        inner = [child for child in place.children.values() if child.children]
        values = [name for name, child in place.children.items() if not child.children]
        wraps = len(inner) == 1 and not place.is_row and all(name.startswith("@") for name in values)
        named = bool(place.path and _RECORD.fullmatch(place.path[-1]))
        if any(map(_IDENTITY.fullmatch, values)) or (named and not wraps):
            return place
        places += inner
    outermost = [place for place in places if place.is_row and place.record_set.parent is root.record_set]
    return max(outermost, key=lambda place: len(place.record_set.rows), default=root)


def _tables(record_sets: list[_RecordSet], main: _RecordSet, settings: Settings) -> dict[str, Table]:
    check_size(sum(len(one.rows) * len(one.columns) for one in record_sets), settings)
    for one in record_sets:
        # One without values of its own only wraps its children, so they pass to its parent.
        while one.parent and not one.parent.columns:
            wrapper = one.parent
            one.parent = wrapper.parent
            one.parents = array("L", [wrapper.parents[row] for row in one.parents] if one.parent else [])
    owners = {one.parent for one in record_sets}
    tables = {}
    for one in sorted((one for one in record_sets if one.columns), key=lambda one: one is not main):
        kept = [place for place, row in enumerate(one.rows) if one in owners or row.strip()]
        rows = fill_out([one.rows[place] for place in kept], len(one.columns), settings)
        table = tables[one.name] = Table(one.columns, rows, [one.lines[place] for place in kept])
        if one.parent:
            table.parent, table.parents = one.parent.name, [one.parents[place] for place in kept]
    return tables
