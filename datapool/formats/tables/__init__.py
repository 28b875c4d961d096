"""Suppliers' own files, as record sets of named columns."""

from datapool.formats.tables.cells import CELL_SEPARATOR, Reader
from datapool.formats.tables.reading import find_layout, found_layout, read_tables
from datapool.formats.tables.recognition import format_of, is_workbook
from datapool.formats.tables.table import Table

__all__ = [
    "CELL_SEPARATOR",
    "Reader",
    "Table",
    "find_layout",
    "format_of",
    "found_layout",
    "is_workbook",
    "read_tables",
]
