"""CSV, with whichever separator."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats.tables.cells import CELL_SEPARATOR, storable
from datapool.formats.tables.decoding import decode
from datapool.formats.tables.grids import HEAD_ROWS, Grid, find_header, names_in, separators_in, table_of
from datapool.formats.tables.layout import Layout, RecordSet
from datapool.formats.tables.table import Table, row_too_large
from datapool.phrases import say
from datapool.settings import Settings

RECORD_SET = "Rows"
SEPARATORS = ("\t", ";", "|", ",")

# Excel's own way to name the separator.
_DECLARED = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)


def read_csv(path: Path, layout: Layout, settings: Settings) -> tuple[dict[str, Table], Layout]:
    """Also gives the layout with this file's own separator and encoding."""
    lines, encoding = _lines(path, layout.encoding)
    if declared := _DECLARED.fullmatch(lines[0]):
        lines[0] = ""
    separator = declared[1] if declared else _separator(lines, layout, settings)
    grid = Grid([], numbers := array("L"))
    for number, row in _rows(lines, separator, settings):
        numbers.append(number)
        grid.rows.append(row)
    found = Layout("csv", [], separator, encoding)
    if not grid.rows:
        return {}, found
    header = find_header(grid, layout.record_sets).place
    _check_widths(grid, header, separator, ends_midline=bool(lines[-1].strip()))
    return {RECORD_SET: table_of(grid, header, settings)}, found


def _lines(path: Path, encoding: str | None) -> tuple[list[str], str]:
    text, used = decode(path.read_bytes(), encoding)
    # DOS ends a text with Ctrl-Z.
    text = storable(text).removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n"), used


def _rows(lines: list[str], separator: str, settings: Settings) -> Iterator[tuple[int, str]]:
    """Those that are not empty, each with its row number in a spreadsheet."""
    limit = settings.max_record_bytes
    csv.field_size_limit(max(limit, csv.field_size_limit()))
    dialect = csv.reader([], delimiter=separator, strict=True, skipinitialspace=separator != " ").dialect
    rest = iter(lines)
    for number, line in enumerate(rest, 1):
        if '"' in line:
            # It takes further lines only while a cell's quotes are open.
            quoted = csv.reader(map("{}\n".format, chain((line,), rest)), dialect)
            try:
                row = CELL_SEPARATOR.join(next(quoted))
            except csv.Error:
                raise _misquoted(number) from None
        else:
            row = line.replace(separator, CELL_SEPARATOR)
        if len(row) > limit:
            raise row_too_large(number, settings)
        if row and not row.isspace():
            yield number, row


def _misquoted(line: int) -> UnreadableFile:
    return UnreadableFile(
        say(
            "In row {line}, a cell opens with a quotation mark and does not end with one. Write a mark "
            "within a cell twice. If the file is cut off there, send it again.",
            line=line,
        ),
        line,
    )


def _separator(lines: list[str], layout: Layout, settings: Settings) -> str:
    own = (
        layout.separator if len(layout.separator or "") == 1 and layout.separator not in ('"', "\n") else None
    )
    # Without names to go by, it is the user's correction.
    if own and not any(record_set.columns for record_set in layout.record_sets):
        return own
    candidates = [own, *SEPARATORS] if own else SEPARATORS
    return max(candidates, key=lambda separator: _fit(lines, separator, layout.record_sets, settings))


def _fit(
    lines: list[str], separator: str, expected: Collection[RecordSet], settings: Settings
) -> tuple[int, int]:
    """The right separator gives the expected names. It splits all rows, and leaves no other in the header."""
    rows: list[str] = []
    with suppress(UnreadableFile):
        rows.extend(row for _, row in islice(_rows(lines, separator, settings), HEAD_ROWS))
    if not rows:
        return 0, 0
    header = find_header(Grid(rows, range(1, len(rows) + 1)), expected)
    title = rows[header.place]
    names = len(names_in(title)) - sum(map(title.count, SEPARATORS))
    return header.matches, max(names, 1) * sum(CELL_SEPARATOR in row for row in rows[header.place :])


def _check_widths(grid: Grid, header: int, separator: str, ends_midline: bool) -> None:
    """A separator within a cell shifts the values after it into the wrong columns."""
    counts = separators_in(grid.rows[header:])
    if len(set(counts)) == 1:
        return
    widths = [count + 1 for count in counts]
    width = widths[0]
    usual = max(width, Counter(widths[1:]).most_common(1)[0][0])
    for row, line, own in zip(grid.rows[header:], grid.lines[header:], widths, strict=True):
        if own > width and (own > usual or row.rstrip().count(CELL_SEPARATOR) >= width):
            raise UnreadableFile(
                say(
                    "Row {line} has {count} cells, and the header has {width}. Put a value that holds "
                    "{separator!r} in quotation marks, and give each column a name.",
                    line=line,
                    count=own,
                    width=width,
                    separator=separator,
                ),
                line,
            )
    if ends_midline and widths[-1] < width <= min(widths[:-1]):
        raise UnreadableFile(
            say(
                "The file ends in the middle of row {line}, so it seems to be cut off. Send it again.",
                line=grid.lines[-1],
            ),
            grid.lines[-1],
        )
