"""Numbers that a workbook shows with leading zeros. They are codes, and python-calamine reads no formats."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from datapool.formats.tables.layout import TableFormat

# A sheet's name, a cell's row and column counted from 0, and how many digits it shows at least.
Padded = tuple[str, int, int, int]
# By sheet and row: each such cell's column and digits.
Paddings = dict[tuple[str, int], list[tuple[int, int]]]

_ZEROS = re.compile(r"(0{2,40})(;.*)?")
_ODS_PADDING = re.compile(rb'min-integer-digits="([2-9]|[1-9]\d)"')
_ODS_CODE = re.compile(r"0\d+")
_XLSX_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d+)"')
_PARSER = etree.XMLParser(resolve_entities=False)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MOST_REPEATED = 2**20


def zero_padded(path: Path, format: TableFormat) -> Paddings:
    found = defaultdict(list)
    for sheet, row, column, digits in {"xlsx": _of_xlsx, "xls": _of_xls, "ods": _of_ods}[format](path):
        found[sheet, row].append((column, digits))
    return dict(found)


def _digits(number_format: str | None) -> int:
    zeros = _ZEROS.fullmatch(number_format or "")
    return len(zeros[1]) if zeros else 0


def _of_xls(path: Path) -> Iterator[Padded]:
    import xlrd  # Few files need it.

    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
        formats = {key: _digits(one.format_str) for key, one in book.format_map.items()}
        styles = [formats.get(style.format_key, 0) for style in book.xf_list]
        for sheet in book if any(styles) else ():
            for row in range(sheet.nrows):
                cells = enumerate(sheet.row(row))
                yield from ((sheet.name, row, at, n) for at, cell in cells if (n := styles[cell.xf_index]))


def _of_xlsx(path: Path) -> Iterator[Padded]:
    with ZipFile(path) as archive:

        def elements(name: str, where: str) -> list[etree._Element]:
            present = f"xl/{name}" in archive.namelist()
            return etree.fromstring(archive.read(f"xl/{name}"), _PARSER).findall(where) if present else []

        declared = elements("styles.xml", "{*}numFmts/{*}numFmt")
        formats = {one.get("numFmtId"): _digits(one.get("formatCode")) for one in declared}
        if not any(formats.values()):
            return
        used = [formats.get(one.get("numFmtId")) for one in elements("styles.xml", "{*}cellXfs/{*}xf")]
        styles = {b"%d" % index: digits for index, digits in enumerate(used) if digits}
        # Parsing each cell would take several times as long as reading the workbook.
        styled = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\bs="(%b)"[^<>]*(?<!/)>' % b"|".join(styles))
        parts = {one.get("Id"): one.get("Target", "") for one in elements("_rels/workbook.xml.rels", "*")}
        for sheet in elements("workbook.xml", "{*}sheets/{*}sheet") if styles else ():
            [part] = [parts[value] for name, value in sheet.items() if name.endswith("}id")]
            for cell in styled.finditer(archive.read(posixpath.join("/xl", part).lstrip("/"))):
                if place := _XLSX_CELL.search(cell[0]):
                    column = sum((letter - 64) * 26**power for power, letter in enumerate(place[1][::-1]))
                    yield sheet.get("name", ""), int(place[2]) - 1, column - 1, styles[cell[1]]


def _of_ods(path: Path) -> Iterator[Padded]:
    """Each cell also holds its text as it is shown."""
    with ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name in ("styles.xml", "content.xml")]
        if not any(_ODS_PADDING.search(archive.read(name)) for name in parts):
            return
        rows: dict[str, int] = defaultdict(int)
        parsed = etree.iterparse(
            archive.open("content.xml"), tag=f"{_TABLE}table-row", resolve_entities=False
        )
        for _, row in parsed:
            sheet, column = next(row.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name", ""), 0
            lines = range(rows[sheet], rows[sheet] + _repeats(row, "rows"))
            for cell in row:
                columns = range(column, column := column + _repeats(cell, "columns"))
                if _ODS_CODE.fullmatch(shown := "".join(cell.itertext()).strip()):
                    yield from ((sheet, line, at, len(shown)) for line in lines for at in columns)
            rows[sheet] = lines.stop
            row.clear()


def _repeats(element: etree._Element, what: str) -> int:
    return min(int(element.get(f"{_TABLE}number-{what}-repeated", 1)), _MOST_REPEATED)
