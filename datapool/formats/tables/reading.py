"""A file's way to tables, and to the layout that describes them."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from datapool.errors import UnreadableFile
from datapool.formats.recognition import BEFORE_TEXT
from datapool.formats.tables.binding import bind
from datapool.formats.tables.column_types import typed_column
from datapool.formats.tables.delimited import read_csv
from datapool.formats.tables.json import JsonTree
from datapool.formats.tables.layout import Layout, RecordSet
from datapool.formats.tables.nested import read_tree
from datapool.formats.tables.recognition import COMPOUND_FILE, WORKBOOKS, ZIP, format_of, head_of
from datapool.formats.tables.table import Table, check_size
from datapool.formats.tables.workbooks import damaged, read_workbook
from datapool.formats.tables.xml import xml_tree
from datapool.phrases import say
from datapool.settings import Settings

_OTHER_SIGNATURES = {
    b"%PDF": say("a PDF document"),
    COMPOUND_FILE: say("an Office document that is cut off or holds no workbook"),
}


def find_layout(path: Path, settings: Settings, corrected: Layout | None = None) -> Layout:
    """The main record set comes first.

    With `corrected`, the file is read with that separator, that encoding and those header rows.
    """
    given = corrected or Layout("csv", [])
    places = [RecordSet(one.name, [], header_row=one.header_row) for one in given.record_sets]
    tables, own = _read(path, replace(given, record_sets=places), settings)
    return found_layout(
        tables, replace(given, format=own.format, separator=own.separator, encoding=own.encoding)
    )


def read_tables(path: Path, layout: Layout, settings: Settings) -> dict[str, Table]:
    """All the file's record sets, with the layout's names where it has them."""
    return bind(_read(path, layout, settings)[0], layout)


def found_layout(tables: dict[str, Table], layout: Layout) -> Layout:
    """The layout with the record sets that these tables have. Its types hold where the values allow."""
    record_sets = []
    for name, table in tables.items():
        stored = layout.record_set(name)
        types = {column.name: column.type for column in stored.columns if not column.blank} if stored else {}
        columns = [typed_column(column, cells, types.get(column)) for column, cells in table.sample.items()]
        record_sets.append(RecordSet(name, columns, table.parent, table.header_row))
    return replace(layout, record_sets=record_sets)


def _read(path: Path, layout: Layout, settings: Settings) -> tuple[dict[str, Table], Layout]:
    """Also gives the file's own format, separator and encoding."""
    format = format_of(path)
    if not format:
        raise _no_table(head_of(path))
    check_size(path.stat().st_size, settings)
    own = Layout(format, [])
    if format == "csv":
        tables, own = read_csv(path, layout, settings)
    elif format in WORKBOOKS:
        sheets = read_workbook(path, layout, settings)
        # A cover sheet or a page of instructions is not the main record set, and a lone title is none.
        ranked = sorted(sheets.items(), key=lambda sheet: not (sheet[1].rows and sheet[1].columns[1:]))
        tables = {name: table for name, table in ranked if table.rows or table.columns[1:]}
    else:
        tree = partial(xml_tree, path, settings) if format == "xml" else JsonTree(path, settings)
        tables = read_tree(tree, layout, settings)
    if not any(table.rows for table in tables.values()):
        raise UnreadableFile(say("The file holds no rows under a header. Export it again with its records."))
    return tables, own


def _no_table(head: bytes) -> UnreadableFile:
    if not head.lstrip(BEFORE_TEXT):
        return UnreadableFile(say("The file is empty. Export the catalogue again, and check its size."))
    if head.startswith(ZIP) and b"xl/" in head:
        return damaged()
    known = (name for mark, name in _OTHER_SIGNATURES.items() if head.startswith(mark))
    kind = next(known, say("in no format that the pool reads"))
    advice = say("Send CSV, XLSX, XLS, ODS, XML or JSON.")
    return UnreadableFile(say("The file is {kind}. {advice}", kind=kind, advice=advice))
