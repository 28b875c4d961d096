"""XLSX, XLS and ODS."""

import zipfile
from array import array
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from datapool.errors import UnreadableFile
from datapool.formats.tables.cells import CELL_SEPARATOR, NATIVE, storable
from datapool.formats.tables.grids import Grid, find_header, table_of
from datapool.formats.tables.layout import Layout, folded
from datapool.formats.tables.recognition import format_of
from datapool.formats.tables.table import Table, check_record_sets, check_size, row_too_large, too_large
from datapool.formats.tables.zero_padding import Paddings, zero_padded
from datapool.parallel import Crashed, apart
from datapool.phrases import say
from datapool.settings import Settings

# A spreadsheet keeps 15 digits of a number.
_FIRST_ROUNDED = 1e15
# For each byte that a file may hold.
_MEMORY_FACTOR = 3
_LEAST_MEMORY = 256 * 1024**2


def read_workbook(path: Path, layout: Layout, settings: Settings) -> dict[str, Table]:
    """A hidden sheet counts only if the layout names it."""
    named = {folded(record_set.name): record_set for record_set in layout.record_sets}
    memory = _MEMORY_FACTOR * settings.max_table_bytes + _LEAST_MEMORY
    try:
        # A small workbook can ask for any amount of memory, and the library ends a process that has none.
        grids = apart(lambda: _grids(path, set(named), settings), memory)
    except Crashed:
        raise too_large(settings) from None
    tables = {}
    for name, grid in grids.items():
        expected = [named[folded(name)]] if folded(name) in named else layout.record_sets
        tables[name] = table_of(grid, find_header(grid, expected).place, settings)
    return tables


def _grids(path: Path, named: set[str], settings: Settings) -> dict[str, Grid]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(sum(member.file_size for member in archive.infolist()), settings)
        # Given a path, the library would go by its extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            padded = _padded(path)
            grids = {sheet.name: _grid(sheet, padded, settings) for sheet in _sheets(workbook, named)}
    except PasswordError:
        raise UnreadableFile(say("The workbook has a password. Save it without one.")) from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise too_large(settings) from None
        raise damaged() from None
    check_size(sum(len(row) for grid in grids.values() for row in grid.rows), settings)
    return {name: grid for name, grid in grids.items() if grid.rows}


def _padded(path: Path) -> Paddings:
    try:
        return zero_padded(path, format_of(path) or "xlsx")
    except MemoryError:
        raise
    except Exception:  # For a damaged file, the libraries raise whatever their parsing runs into.
        raise damaged() from None


def damaged() -> UnreadableFile:
    return UnreadableFile(say("The workbook is damaged or cut off. Save it again, and send it again."))


def _sheets(workbook: CalamineWorkbook, named: set[str]) -> Iterator[CalamineSheet]:
    check_record_sets(len(workbook.sheet_names))
    for sheet in workbook.sheets_metadata:
        wanted = sheet.visible == SheetVisibleEnum.Visible or folded(sheet.name) in named
        if wanted and sheet.typ == SheetTypeEnum.WorkSheet:
            yield workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)


def _grid(sheet: CalamineSheet, padded: Paddings, settings: Settings) -> Grid:
    grid = Grid([], lines := array("L"))
    spell, join = _SPELLERS.get, CELL_SEPARATOR.join
    name, (_, first_column) = sheet.name, sheet.start or (0, 0)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, 1):
        if cells.count("") == len(cells):
            continue
        for column, digits in padded.get((name, line - 1), ()):
            place = column - first_column
            if 0 <= place < len(cells) and (plain := spell(type(cells[place]), str)(cells[place])).isdigit():
                cells[place] = cells[place] if type(cells[place]) is str else plain.zfill(digits)
        row = join([spell(type(cell), str)(cell) for cell in cells])
        if len(row) > settings.max_record_bytes:
            raise row_too_large(line, settings)
        if not row.isspace():
            grid.rows.append(row.replace("\r\n", "\n"))
            lines.append(line)
    return grid


def _spell_number(number: float) -> str:
    if abs(number) >= _FIRST_ROUNDED:
        return f"{NATIVE}{number:.14E}"
    if number.is_integer():
        return str(int(number))
    text = f"{number:.15g}"
    return NATIVE + (format(Decimal(text), "f") if "e" in text else text)


def _spell_moment(moment: datetime) -> str:
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


_SPELLERS: dict[type, Callable[[Any], str]] = {
    str: storable,
    float: _spell_number,
    bool: lambda flag: "TRUE" if flag else "FALSE",
    datetime: _spell_moment,
    CellError: lambda error: str(error.value),
}
