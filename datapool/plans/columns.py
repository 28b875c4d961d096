"""What a plan reads its values from: the columns of a record set, or the fields of a record."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Protocol

from datapool.formats.tables import CELL_SEPARATOR, Table
from datapool.formats.tables.layout import ColumnType, Layout
from datapool.phrases import Phrase, phrase_of
from datapool.plans.model import EACH_NAME, EACH_VALUE

# Most columns repeat a few values.
_CELLS_KEPT = 1024
# Takes a row, in whichever form its columns have it.
type Read = Callable[[Any], Any]


class Unusable(Exception):
    """A value that cannot be read. The problem continues a sentence about it."""

    def __init__(self, value: str, problem: Phrase) -> None:
        self.value, self.problem = value, problem


class Columns(Protocol):
    name: str

    @property
    def types(self) -> Mapping[str, ColumnType]: ...

    def origin(self, column: str) -> tuple[str, str] | None:
        """Its record set and its name there, if it is in a file."""

    def currencies(self, column: str) -> set[str]:
        """Those whose signs stand in it."""

    def reader(self, column: str, wanted: ColumnType | None, then: Read) -> Read | None:
        """None if the file lacks it. `then` gets each filled value, which is as `wanted` or else typed."""


def column_types(layout: Layout, record_set: str) -> dict[str, ColumnType]:
    """A nested record set also has those of the ones around it, named like `product: id`."""
    return dict(Sheet(layout, record_set, {}, {}).types)


class Sheet:
    """A record set as one delivery has it. A row is the list of its cells."""

    def __init__(
        self, layout: Layout, name: str, tables: Mapping[str, Table], renames: Mapping[str, str]
    ) -> None:
        described = layout.record_set(name)
        self.name, self.table, self._renames = name, tables.get(name), renames
        self.parent = (
            Sheet(layout, described.parent, tables, renames) if described and described.parent else None
        )
        self.types: dict[str, ColumnType] = {}
        self._places: dict[str, tuple[Sheet, str, int]] = {}
        # Whatever the readers have settled from the columns as a whole.
        self.conventions: dict[str, str] = {}
        sheet, start = self, 0
        while described:
            for column in described.columns:
                shown = column.name if sheet is self else f"{sheet.name}: {column.name}"
                self.types[shown], self._places[shown] = column.type, (sheet, column.name, start)
            start += len(sheet.table.columns) if sheet.table else 0
            described = layout.record_set(sheet.parent.name) if sheet.parent else None
            sheet = sheet.parent or sheet
        self.rows = self.table.rows if self.table else []
        self.lines = self.table.lines if self.table else []
        self.parents = (self.table and self.table.parents) or []

    def text(self, row: int) -> str:
        if not self.parent or not self.parent.table:
            return self.rows[row]
        return f"{self.rows[row]}{CELL_SEPARATOR}{self.parent.text(self.parents[row])}"

    def cells(self, row: int) -> list[str]:
        return self.text(row).split(CELL_SEPARATOR)

    def row_in(self, outer: str, row: int) -> int:
        """The row of this record set, or of one around it, in which the given one lies."""
        return self.parent.row_in(outer, self.parents[row]) if self.parent and outer != self.name else row

    def lies_in(self, outer: str) -> bool:
        return outer == self.name or bool(self.parent and self.parent.lies_in(outer))

    def origin(self, column: str) -> tuple[str, str]:
        sheet, name, _ = self._places[column]
        return sheet.name, name

    def currencies(self, column: str) -> set[str]:
        table, name = self._in_file(column)
        return table.currencies(name) if table else set()

    def _in_file(self, column: str) -> tuple[Table | None, str]:
        sheet, name, _ = self._places[column]
        present = sheet.table.columns if sheet.table and self.table else []
        name = name if name in present else self._renames.get(name, name)
        return sheet.table if name in present else None, name

    def reader(self, column: str, wanted: ColumnType | None, then: Read) -> Read | None:
        (table, name), start = self._in_file(column), self._places[column][2]
        if not table:
            return None
        wanted = wanted or self.types[column]
        position, convert = start + table.columns.index(name), table.reader(name, wanted)
        self.conventions[f"{column} {position} {wanted}"] = convert.convention

        @lru_cache(_CELLS_KEPT)
        def read(cell: str) -> Any:
            try:
                value = convert(cell)
                return None if value is None else then(value)
            except ValueError as problem:
                raise Unusable(_as_text(table, name, cell), phrase_of(problem)) from None

        return lambda cells: read(cells[position])


def _as_text(table: Table, column: str, cell: str) -> str:
    try:
        return str(table.reader(column, "text")(cell))
    except ValueError:
        return cell


class Replicated:
    """Columns among which one has its turn."""

    def __init__(self, columns: Columns, turn: str) -> None:
        self.name, self._columns, self._turn = columns.name, columns, turn
        self.types: Mapping[str, ColumnType] = {
            **columns.types,
            EACH_VALUE: columns.types[turn],
            EACH_NAME: "text",
        }

    def origin(self, column: str) -> tuple[str, str] | None:
        return self._columns.origin(self._turn if column in (EACH_VALUE, EACH_NAME) else column)

    def currencies(self, column: str) -> set[str]:
        return self._columns.currencies(self._turn if column in (EACH_VALUE, EACH_NAME) else column)

    def reader(self, column: str, wanted: ColumnType | None, then: Read) -> Read | None:
        if column == EACH_NAME:
            name = then(self._turn)
            return lambda _: name
        return self._columns.reader(self._turn if column == EACH_VALUE else column, wanted, then)
