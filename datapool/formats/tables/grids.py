"""From the rows of a sheet or a CSV file to a table: which row is the header, and what lies under it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import repeat
from typing import NamedTuple

from datapool.formats.tables.cells import CELL_SEPARATOR
from datapool.formats.tables.layout import RecordSet, folded
from datapool.formats.tables.table import MAX_COLUMNS, Table, check_width, fill_out, transposed
from datapool.records import values
from datapool.settings import Settings

HEAD_ROWS = 100
MAX_NAME_LENGTH = 200

_NO_WORD = re.compile(r"[\W\d]*")
_TOTAL = re.compile(r"\s*+((grand )?totals?|(eind)?totaal|(gesamt)?summe|gesamt)[\W\d]*+", re.IGNORECASE)
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]")


class Grid(NamedTuple):
    """The rows that are not empty, each with as many cells as it came with."""

    rows: list[str]
    lines: Sequence[int]


class Header(NamedTuple):
    # Among the grid's rows.
    place: int
    # How many of the expected names it has.
    matches: int


def find_header(grid: Grid, expected: Collection[RecordSet]) -> Header:
    """The row with the expected names, else the expected row, else the one that looks the part."""
    head = [[name for name in names_in(row) if name] for row in grid.rows[:HEAD_ROWS]]
    names = {folded(column.name) for record_set in expected for column in record_set.columns}
    matches = [len(names.intersection(map(folded, row))) for row in head]
    if names and max(matches) >= min(2, len(names)):
        return Header(matches.index(max(matches)), max(matches))
    for record_set in expected:
        if record_set.header_row and not record_set.columns:
            return Header(min(bisect_left(grid.lines, record_set.header_row), len(grid.rows) - 1), 0)
    return Header(_likely_header(head), 0)


def _likely_header(head: list[list[str]]) -> int:
    """Titles fill few cells, and a header is all words unless it names quantities."""
    widest = max(map(len, head))
    full = next(place for place, row in enumerate(head) if len(row) >= 0.75 * widest)
    wordy = [
        place
        for place, row in enumerate(head[: full + 1])
        if len(row) > widest / 2 and not any(map(_NO_WORD.fullmatch, row))
    ]
    return wordy[-1] if wordy else full


def separators_in(rows: list[str]) -> list[int]:
    return list(map(str.count, rows, repeat(CELL_SEPARATOR)))


def names_in(row: str) -> list[str]:
    cells = _INVISIBLE.sub("", row).split(CELL_SEPARATOR, MAX_COLUMNS)
    return [(values.line(cell) or "")[:MAX_NAME_LENGTH] for cell in cells]


def table_of(grid: Grid, header: int, settings: Settings) -> Table:
    title, rows, lines = grid.rows[header], grid.rows[header + 1 :], grid.lines[header + 1 :]
    if title in rows:
        # A report repeats its header on each page.
        lines = [line for line, row in zip(lines, rows, strict=True) if row != title]
        rows = [row for row in rows if row != title]
    if len(rows) > 1 and _TOTAL.fullmatch(rows[-1]):
        rows, lines = rows[:-1], lines[:-1]
    names = names_in(title.rstrip())
    if set(separators_in(rows)) - {len(names) - 1}:
        rows = [row.rstrip() for row in rows]
        names += [""] * (1 + max(separators_in(rows)) - len(names))
        rows = fill_out(rows, len(names), settings)
    check_width(len(names))
    if "" in names:
        names, rows = _without_empty_columns(names, rows)
    return Table(_distinct(names), rows, lines, header_row=grid.lines[header])


def _without_empty_columns(names: list[str], rows: list[str]) -> tuple[list[str], list[str]]:
    kept = [
        place for place, cells in enumerate(transposed(rows, len(names))) if names[place] or cells.strip()
    ]
    if len(kept) < len(names):
        split = (row.split(CELL_SEPARATOR) for row in rows)
        rows = [CELL_SEPARATOR.join([cells[place] for place in kept]) for cells in split]
    return [names[place] for place in kept], rows


def _distinct(names: list[str]) -> list[str]:
    """`Price`, `Price (2)`. A column without a name is `Unnamed`."""
    taken, seen = set(map(folded, names)), Counter[str]()
    distinct = []
    for name in names:
        base = own = name or "Unnamed"
        seen[folded(base)] += 1
        if seen[folded(base)] > 1 or (not name and folded(base) in taken):
            while folded(own := f"{base} ({seen[folded(base)]})") in taken:
                seen[folded(base)] += 1
        taken.add(folded(own))
        distinct.append(own)
    return distinct
