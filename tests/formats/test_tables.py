"""CSV files and workbooks, as people save them."""

import csv
import io
import zipfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datapool.errors import UnreadableFile
from datapool.formats.tables import CELL_SEPARATOR, find_layout, format_of, is_workbook
from datapool.formats.tables.layout import Layout, RecordSet
from datapool.settings import Settings
from tests.sheets import Files, ods, xlsx

CLEAN = (
    "Number,Name,GTIN,Price,From\n"
    "0012,Crème pot,8712345678906,1234.50,2027-03-25\n"
    '17,"Bolt, 3"" long",,0.75,2027-04-03\n'
)
DUTCH = (
    "Number;Name;GTIN;Price;From\r\n"
    "0012;Crème pot;8712345678906;€ 1.234,50;25-03-2027\r\n"
    '17;Bolt, 3" long;;€ 0,75;3-4-2027\r\n'
)
HEADER = ["Number", "Name", "GTIN", "Price", "From"]
CELLS = [
    ["0012", "Crème pot", 8712345678906, 1234.5, date(2027, 3, 25)],
    [17, 'Bolt, 3" long', None, 0.75, date(2027, 4, 3)],
]
VALUES = [
    ["0012", "Crème pot", "8712345678906", "1234.5", date(2027, 3, 25)],
    ["17", 'Bolt, 3" long', None, "0.75", date(2027, 4, 3)],
]
SAVED = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows": DUTCH.encode("cp1252"),
    "Unicode text": DUTCH.replace(";", "\t").encode("utf-16"),
    "bars and old Mac line ends": DUTCH.replace(";", "|").replace("\n", ""),
    "declared separator": "sep=;\n" + DUTCH,
    "titles": "Prices, May\nBolts, nuts, rings\nDate:;1-5-2027\n\n" + DUTCH,
    "empty rows": DUTCH.replace("\n17", "\n;;;;\n\n17") + ";;;;\r\n" * 3000,
    "empty columns": "".join(f";{line};;\n" for line in DUTCH.splitlines()),
    "header on each page": DUTCH.replace("\n17", "\nNumber;Name;GTIN;Price;From\n17"),
    "total": DUTCH + "Totaal;;;€ 1.235,25;\r\n",
    "guarded codes": DUTCH.replace("0012", "'0012").replace("8712345678906", '="8712345678906"'),
    "no last line end": CLEAN.rstrip(),
    "XLSX": xlsx([HEADER, *CELLS]),
    "XLSX off the corner": xlsx([["Prices"], [], *([None, None, *row] for row in (HEADER, *CELLS))]),
    "XLSX with a cover": xlsx({"Sheet1": [["Prices"], ["Ask us"]], "List": [HEADER, *CELLS]}),
    "ODS": ods([HEADER, *CELLS]),
    "XLS": Path(__file__).with_name("articles.xls").read_bytes(),
}


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_gives_the_same_values_however_it_is_saved(files, saved):
    assert files.values(SAVED[saved], files.layout(CLEAN)) == VALUES
    assert files.layout(SAVED[saved]).record_sets[0].columns == files.layout(CLEAN).record_sets[0].columns


def test_the_layout_says_how_the_sample_was_read(files):
    layout = files.layout(("Prices\n\n" + DUTCH).encode("cp1252"))
    assert (layout.format, layout.separator, layout.encoding) == ("csv", ";", "windows-1252")
    assert layout.record_sets[0].header_row == 3
    assert [one.type for one in layout.record_sets[0].columns] == ["text", "text", "text", "number", "date"]


def test_columns_bind_by_name_in_any_case_padding_and_order(files):
    delivered = " FROM ;New;price;gtin;NAME;Num ber\n25.3.2027;x;1234,5;8712345678906;Crème pot;0012\n"
    layout = files.layout(CLEAN)
    assert files.tables(delivered, layout)["Rows"].columns == [
        "From",
        "New",
        "Price",
        "GTIN",
        "Name",
        "Number",
    ]
    assert files.values(delivered, layout) == VALUES[:1]


def test_repeated_and_empty_headers_get_names_of_their_own(files):
    table = files.tables("Number,Price,,price,Price (2),Name\nA,1,x,2,3,Nut\n")["Rows"]
    assert table.columns == ["Number", "Price", "Unnamed", "price (3)", "Price (2)", "Name"]


def test_rows_have_the_numbers_that_a_spreadsheet_shows(files):
    table = files.tables('Prices\n\nNumber,Name,Stock\nA,"Two\r\nlines",1\n\nB, Nut\n')["Rows"]
    assert list(table.lines) == [4, 6]
    assert table.shown(0) == {"Number": "A", "Name": "Two\nlines", "Stock": "1"}
    assert table.shown(1) == {"Number": "B", "Name": " Nut"}


@settings(max_examples=60)
@given(st.lists(st.lists(st.text('a1é,;"\n\t|', max_size=5), min_size=3, max_size=3), max_size=5), st.data())
def test_any_cells_come_back_as_they_were_written(tmp_path_factory, rows, data):
    rows, text = [["A", *row] for row in (["x", "y", "z"], *rows)], io.StringIO()
    writer = csv.writer(text, delimiter=data.draw(st.sampled_from(",;\t|")))
    writer.writerows([["No", "Name", "Colour", "Size"], *rows])
    table = Files(tmp_path_factory.getbasetemp()).tables(text.getvalue())["Rows"]
    assert [row.split(CELL_SEPARATOR) for row in table.rows] == rows


def test_corrections_to_a_layout_are_followed(files):
    path = files.path("Kod;Nazwa\nNumer:Opis\n1:Łącznik\n".encode("cp1250"))
    corrected = Layout("csv", [RecordSet("Rows", [], header_row=2)], separator=":", encoding="cp1250")
    layout = find_layout(path, Settings(), corrected)
    assert files.values(path.read_bytes(), layout) == [["1", "Łącznik"]]
    assert files.values("Numer:Opis\n1:Łącznik\n", layout) == [["1", "Łącznik"]]


def test_numeric_cells_do_not_follow_the_decimal_mark_and_say_nothing_of_text_cells(files):
    content = xlsx([["No", "Weight"], ["A", 1.234], ["B", 0.000075], ["C", 0.1 + 0.2], ["D", "1.234"]])
    layout = files.layout(content)
    with pytest.raises(ValueError, match=r"can mean 1\.234 or 1234"):
        files.values(content, layout)
    layout.decimal_mark = ","
    assert [weight for _, weight in files.values(content, layout)] == ["1.234", "0.000075", "0.3", "1234"]


def test_a_code_too_long_for_a_numeric_cell_is_refused(files):
    with pytest.raises(ValueError, match="a spreadsheet has rounded"):
        files.values(xlsx([["Code", "Name"], [123456789012345678, "Nut"]]))


def test_sheets_bind_by_name_or_else_by_columns_that_leave_no_doubt(files):
    articles, prices = [["No", "Name"], ["A", "Nut"]], [["No", "From", "Price"], ["A", 1, 2]]
    layout = files.layout(xlsx({"Articles": articles, "Prices": prices, "Notes": articles}, hidden=["Notes"]))
    assert [one.name for one in layout.record_sets] == ["Articles", "Prices"]
    assert list(files.tables(xlsx({"PRICES": prices, "May": articles}), layout)) == ["Prices", "Articles"]
    assert list(files.tables(xlsx({"May": articles, "June": articles}), layout)) == ["May", "June"]


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("[Number];[Name]\n", "csv"),
        (' [{"a": 1}]'.encode("utf-16"), "json"),
        ("\ufeff<a/>", "xml"),
        (SAVED["XLSX"], "xlsx"),
        (SAVED["XLS"], "xls"),
        (SAVED["ODS"], "ods"),
        (zipped("prices.xlsx", SAVED["XLSX"]), None),
        (zipped("word/document.xml", "<a/>"), None),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x01", None),
    ],
    ids=range(9),
)
def test_the_format_goes_by_content(files, content, format):
    assert format_of(files.path(content)) == format
    assert is_workbook(files.path(content)) == (format in ("xlsx", "xls", "ods"))


REFUSED = {
    "The file is empty": b"\xef\xbb\xbf\r\n",
    "no rows under a header": "Number;Name\n;\n",
    "a PDF document": b"%PDF-1.7\n",
    "Row 2 has 4 cells, and the header has 3": "No,Price,Note\nA,12,50,\nB,3,\nC,4,\n",
    "Row 3 has 3 cells, and the header has 2": "No,Price\nA,1\nB,12,50\n",
    "In row 2, a cell opens with a quotation mark": 'No,Name\nA,"Nut\nB,"Bolt"\n',
    "In row 3, a cell opens": 'No,Name\nA,Nut\nB,"Bol',
    "ends in the middle of row 3": "No,Name,Price\nA,Nut,1\nB,Bo",
    "not all in UTF-8": CLEAN.encode() + "18,Crème,,1,\n".encode("cp1252"),
    "damaged or cut off": SAVED["XLSX"][:-300],
    "is cut off or holds no workbook": SAVED["XLS"][:-700],
    "a web page": "<html><table><tr><td>1</td></tr></table></html>",
    "limit of 5,000 columns": ",".join(f"c{number}" for number in range(5001)) + "\n1\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_broken_file_is_refused_with_the_cause(files, cause):
    with pytest.raises(UnreadableFile, match=cause):
        files.layout(REFUSED[cause])


@pytest.mark.parametrize("saved", ["clean", "XLSX"])
def test_limits(files, saved):
    with pytest.raises(UnreadableFile, match="Row 2 is over the limit of 40 bytes"):
        files.layout(SAVED[saved], max_record_bytes=40)
    with pytest.raises(UnreadableFile, match="bytes of rows and columns"):
        files.layout(SAVED[saved], max_table_bytes=len(SAVED[saved]) * (2 if saved == "XLSX" else 1) - 1)


def test_a_small_workbook_cannot_take_all_memory(files):
    far = xlsx([HEADER, *[[]] * 50_000, [*[None] * 1000, "stray"]])
    with pytest.raises(UnreadableFile, match="Clear what lies outside the table"):
        files.layout(far, max_table_bytes=1024**2)
