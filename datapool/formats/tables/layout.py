"""The shape of a supplier's file. It is found from a sample, and stored for the supplier to correct."""

from typing import Literal, TypeAlias

import msgspec

TableFormat: TypeAlias = Literal["csv", "xlsx", "xls", "ods", "xml", "json"]
ColumnType: TypeAlias = Literal["text", "number", "date", "boolean"]


class Described(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """People edit these by hand, so a misspelt name is refused."""


class Column(Described):
    name: str
    type: ColumnType


class RecordSet(Described):
    """One level of a file: the rows of a sheet, or an element or array that repeats."""

    name: str
    columns: list[Column]
    # In a nested file, the record set within whose rows its own lie.
    parent: str | None = None
    # Counted from 1. Unset, it is the first row that has the columns' names.
    header_row: int | None = None


class Layout(Described):
    format: TableFormat
    record_sets: list[RecordSet]
    separator: str | None = None
    encoding: str | None = None
    # For columns whose own values leave it open.
    decimal_mark: Literal[".", ","] | None = None
    date_order: Literal["day first", "month first"] | None = None
    # Schema changes that are not reported again, by their ids.
    acknowledged: list[str] = []

    def record_set(self, name: str) -> RecordSet | None:
        return next((one for one in self.record_sets if one.name == name), None)
