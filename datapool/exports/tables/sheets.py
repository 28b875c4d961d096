"""Writing XLSX in flat memory, within Excel's limits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import IO, Any

from xlsxwriter import Workbook

from datapool.exports.tables.rows import Column
from datapool.scratch import scratch_folder

# Excel's limit, less the heading.
ROWS_A_SHEET = 1_048_575

_EXACT_DIGITS = 15
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?", re.ASCII)
# Before it, Excel's calendar is wrong.
_FIRST_DAY = date(1900, 3, 1)


@contextmanager
def new_workbook(file: IO[bytes]) -> Iterator[Any]:
    with (
        scratch_folder() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as workbook,
    ):
        yield workbook


def write_text(sheet: Any, row: int, column: int, text: str | None, *look: Any) -> None:
    """Never as a formula, a number or a link."""
    if text and text.startswith("<r>"):
        # XlsxWriter would take it for its own markup. In pieces, of which it wants three, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    elif text:
        sheet.write_string(row, column, text, *look)


class Sheets:
    """One table. When a sheet is full, it goes on in another."""

    def __init__(self, workbook: Any, name: str, columns: Sequence[Column]) -> None:
        self._workbook, self._name, self.columns = workbook, name, columns
        self._count = 0
        self._add_sheet()

    def _add_sheet(self) -> None:
        self._count, self._row, add_format = self._count + 1, 0, self._workbook.add_format
        sheet = self._workbook.add_worksheet(f"{self._name} {self._count}" if self._count > 1 else self._name)
        # What is typed into a column of text keeps its leading zeros too.
        looks = {"text": add_format({"num_format": "@"}), "date": add_format({"num_format": "yyyy-mm-dd"})}
        bold = add_format({"bold": True, "bottom": 1})
        for place, column in enumerate(self.columns):
            wide = column.name.endswith((".short", ".long", ".source"))
            sheet.set_column(
                place, place, 44 if wide else max(16, len(column.name) + 2), looks.get(column.type)
            )
            write_text(sheet, 0, place, column.name, bold)
            sheet.data_validation(
                0, place, 0, place, {"validate": "any", "input_message": column.caption[:255]}
            )
        sheet.freeze_panes(1, 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self._sheet = sheet

    def add_row(self, cells: Sequence[Any]) -> None:
        if self._row == ROWS_A_SHEET:
            self._add_sheet()
        self._row += 1
        for place, value in enumerate(cells):
            if value is not None:
                self._write(place, value)

    def _write(self, place: int, value: Any) -> None:
        if type(value) is bool:
            self._sheet.write_boolean(self._row, place, value)
        elif type(value) is date and value >= _FIRST_DAY:
            self._sheet.write_datetime(self._row, place, value)
        elif self.columns[place].type == "number" and _is_exact(str(value)):
            self._sheet.write_number(self._row, place, float(value))
        else:
            write_text(self._sheet, self._row, place, str(value))


def _is_exact(text: str) -> bool:
    """Whether a cell can hold it as a number. Any other stays text, with all its digits."""
    return bool(_NUMBER.fullmatch(text)) and len(text.replace(".", "").lstrip("-0")) <= _EXACT_DIGITS
