"""Suppliers' own files, and what the pool reads in them."""

import io
import zipfile
from datetime import date
from xml.sax.saxutils import escape

import xlsxwriter

from datapool.formats.tables import CELL_SEPARATOR, find_layout, read_tables
from datapool.settings import Settings


def xlsx(sheets, hidden=()):
    """Takes rows, or rows by sheet."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "d-m-yyyy"}) as workbook:
        for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return file.getvalue()


def ods(rows):
    def cell(value):
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{escape(value or '')}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    prefixes = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in prefixes)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="List">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


class Files:
    def __init__(self, folder):
        self.folder = folder

    def path(self, content):
        path = self.folder / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def layout(self, content, **limits):
        return find_layout(self.path(content), Settings(**limits))

    def tables(self, content, layout=None, **limits):
        layout = layout or self.layout(content, **limits)
        return read_tables(self.path(content), layout, Settings(**limits))

    def values(self, content, layout=None):
        """Of the layout's main record set, typed."""
        layout = layout or self.layout(content)
        main = layout.record_sets[0]
        table = self.tables(content, layout)[main.name]
        rows = [dict(zip(table.columns, row.split(CELL_SEPARATOR), strict=True)) for row in table.rows]
        return [[table.reader(one.name, one.type)(row[one.name]) for one in main.columns] for row in rows]
