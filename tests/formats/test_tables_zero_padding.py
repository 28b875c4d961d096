"""Each workbook has its table at B2, and shows the first column as `0000`."""

import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from datapool.formats.tables import find_layout, read_tables
from datapool.settings import Settings
from tests.sheets import ods


def padded_xlsx():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_column("B:B", None, workbook.add_format({"num_format": "0000"}))
        for line, row in enumerate([["number", "stock"], [204, 204], [12345, 7]], 1):
            sheet.write_row(line, 1, row)
    return file.getvalue()


def padded_ods():
    plain = zipfile.ZipFile(io.BytesIO(ods([[""], ["", "number", "stock"], ["", 204, 204], ["", 12345, 7]])))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in plain.namelist():
            archive.writestr(
                name,
                plain.read(name).replace(
                    b'value="204"/>', b'value="204"><text:p>0204</text:p></table:table-cell>', 1
                ),
            )
        archive.writestr("styles.xml", '<number xmlns:n="n" n:min-integer-digits="4"/>')
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [padded_xlsx(), padded_ods(), Path(__file__).with_name("padded.xls").read_bytes()],
    ids=["xlsx", "ods", "xls"],
)
def test_a_number_that_is_shown_with_leading_zeros_keeps_them(tmp_path, content):
    (path := tmp_path / "file").write_bytes(content)

    [table] = read_tables(path, find_layout(path, Settings()), Settings()).values()

    assert [table.shown(0), table.shown(1)] == [
        {"number": "0204", "stock": "204"},
        {"number": "12345", "stock": "7"},
    ]
