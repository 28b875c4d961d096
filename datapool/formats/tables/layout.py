"""The shape of a supplier's file. It is found from a sample, and stored for the supplier to correct."""

import unicodedata
from typing import Literal

import msgspec

from datapool.phrases import say

TableFormat = Literal["csv", "xlsx", "xls", "ods", "xml", "json"]
ColumnType = Literal["text", "number", "date", "boolean"]
# What a message says that a column holds.
CONTENTS = {"text": say("text"), "number": say("numbers"), "date": say("dates"), "boolean": say("yes or no")}


class Described(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """People edit these by hand, so a misspelt name is refused."""


class Column(Described):
    name: str
    type: ColumnType
    # It held no value, so its type says nothing.
    blank: bool = False


class RecordSet(Described):
    """One level of a file: the rows of a sheet, or an element or array that repeats."""

    name: str
    columns: list[Column]
    # In a nested file, the record set within whose rows its own lie.
    parent: str | None = None
    # Counted from 1. In a delivery, the row that has the columns' names goes before it.
    header_row: int | None = None


class Layout(Described):
    format: TableFormat
    record_sets: list[RecordSet]
    separator: str | None = None
    # Of a CSV file that is not Unicode.
    encoding: str | None = None
    # For columns whose own values leave it open.
    decimal_mark: Literal[".", ","] | None = None
    date_order: Literal["day first", "month first"] | None = None
    # Schema changes that are not reported again, by their ids.
    acknowledged: list[str] = []

    def record_set(self, name: str) -> RecordSet | None:
        return next((one for one in self.record_sets if one.name == name), None)


def folded(name: str) -> str:
    """Equal for names that bind to each other: letter case and white space do not count."""
    return unicodedata.normalize("NFKC", "".join(name.split())).casefold()
