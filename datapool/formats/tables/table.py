"""The rows of one record set, kept compact."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from datapool.errors import UnreadableFile
from datapool.formats.tables.cells import CELL_SEPARATOR, NATIVE, Reader, as_reader, read_boolean, read_text
from datapool.formats.tables.dates import date_reader
from datapool.formats.tables.layout import ColumnType
from datapool.formats.tables.numbers import currencies_in, number_reader
from datapool.phrases import say
from datapool.settings import Settings

MAX_COLUMNS = 5000
MAX_RECORD_SETS = 500
SAMPLE_ROWS = 1000
_CELLS_AT_ONCE = 20_000


@dataclass
class Table:
    columns: list[str]
    # Each is its cells, one for every column, joined by CELL_SEPARATOR.
    rows: list[str]
    # As the user sees them. In JSON, a row's place among its record set's.
    lines: Sequence[int]
    # For each row, the index of the one in `parent` within which it lies. None if the file has no parent.
    parents: Sequence[int] | None = None
    parent: str | None = None
    header_row: int | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    _readers: dict[tuple[str, ColumnType], Reader] = field(default_factory=dict, init=False, compare=False)

    def reader(self, column: str, type: ColumnType) -> Reader:
        if (column, type) not in self._readers:
            self._readers[column, type] = self._new_reader(column, type)
        return self._readers[column, type]

    def shown(self, row_index: int) -> dict[str, str]:
        """The filled cells, as they were delivered."""
        cells = zip(self.columns, self.rows[row_index].split(CELL_SEPARATOR), strict=True)
        return {column: cell.removeprefix(NATIVE) for column, cell in cells if cell.strip()}

    def currencies(self, column: str) -> set[str]:
        """The codes of those whose signs stand in the column. A number's reader passes over them."""
        return currencies_in(self._joined[column])

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """Each column's raw cells in a bounded number of rows, from all through the table."""
        step = len(self.rows) // SAMPLE_ROWS + 1
        rows = [row.split(CELL_SEPARATOR) for row in self.rows[::step]]
        return {column: [row[place] for row in rows] for place, column in enumerate(self.columns)}

    def _new_reader(self, column: str, type: ColumnType) -> Reader:
        if type == "number":
            return number_reader(self._joined[column], self.decimal_mark)
        if type == "date":
            return date_reader(self._joined[column], self.date_order)
        return as_reader(read_text if type == "text" else read_boolean, "")

    @cached_property
    def _joined(self) -> dict[str, str]:
        return dict(zip(self.columns, transposed(self.rows, len(self.columns)), strict=True))


def transposed(rows: list[str], width: int) -> list[str]:
    """Each column's cells, joined as a row's are."""
    join, step = CELL_SEPARATOR.join, _CELLS_AT_ONCE // max(width, 1) + 1
    columns: list[list[str]] = [[] for _ in range(width)]
    for start in range(0, len(rows), step):
        cells = join(rows[start : start + step]).split(CELL_SEPARATOR)
        for place, parts in enumerate(columns):
            parts.append(join(cells[place::width]))
    return [join(parts) for parts in columns]


def fill_out(rows: list[str], width: int, settings: Settings) -> list[str]:
    """Gives short rows their blank cells."""
    check_width(width)
    check_size(len(rows) * width, settings)
    return [row + CELL_SEPARATOR * (width - 1 - row.count(CELL_SEPARATOR)) for row in rows]


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise UnreadableFile(
            say("The file has over the limit of {limit:,} columns. Leave some out.", limit=MAX_COLUMNS)
        )


def check_record_sets(count: int) -> None:
    if count > MAX_RECORD_SETS:
        raise UnreadableFile(
            say("The file has over the limit of {limit} sheets or record sets.", limit=MAX_RECORD_SETS)
        )


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_table_bytes:
        raise too_large(settings)


def too_large(settings: Settings) -> UnreadableFile:
    return UnreadableFile(
        say(
            "The file holds over the limit of {limit:,} bytes of rows and columns. Clear what lies outside "
            "the table, or send it in parts.",
            limit=settings.max_table_bytes,
        )
    )


def row_too_large(line: int, settings: Settings) -> UnreadableFile:
    return UnreadableFile(
        say(
            "Row {line} is over the limit of {limit:,} bytes. Shorten its texts.",
            line=line,
            limit=settings.max_record_bytes,
        ),
        line,
    )
