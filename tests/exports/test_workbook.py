"""CSV and XLSX: out, edited, and in again. And the template."""

import csv
import io
import zipfile
from datetime import date

import pytest
from python_calamine import CalamineWorkbook

from datapool.accounts.actors import COMMAND_LINE
from datapool.exports.selections import OwnColumn
from datapool.exports.tables import sheets
from datapool.exports.tables.xlsx import write_template
from datapool.formats.tables.layout import Column, Layout, RecordSet
from datapool.plans.template import template_plan
from datapool.provisions.attribute_changes import save_attribute
from datapool.records.attributes import Attribute
from tests.exports.exporting import changes_by, export, records
from tests.sheets import xlsx
from tests.support import CONSUMER

LONG = "A long story. " * 3000 + "The end."
TERMS = {"currency": "EUR", "tax": "0.21", "valid_from": "2025-01-01", "territories": ["BE", "NL"]}
FEATURES = [
    {"code": "EF000001", "values": ["1.234", "2"], "description": "Not on a sheet"},
    {"code": "EF000002", "details": "NA"},
]
CATALOGUE = records(
    {
        "kind": "product",
        "manufacturer": "Maker",
        "number": "P",
        "brand": "Old",
        "gtin": "02000000000015",
        "texts": {"en": {"short": "The product's own", "long": LONG}, "de": {"short": "Rohr"}},
        "classifications": {
            "ETIM": {"release": "10.0", "code": "EC000001", "name": "Pipes", "features": FEATURES},
            "ECLASS": {"code": "27"},
        },
        "media": [
            {"source": "https://a.example/1.jpg", "code": "MD01", "captions": {"en": "A", "de": "Ein"}}
        ],
        "relations": [{"type": "similar", "number": "B", "quantity": "2"}],
        "categories": {"1": ["Tubes | hoses", "Pipes"]},
        "attributes": {"wall": "1.234"},
    },
    {
        "kind": "article",
        "number": "007",
        "product": {"manufacturer": "Maker", "number": "P"},
        "texts": {"en": {"short": "=1+1", "long": LONG, "keywords": ["a|b", "c"]}},
        "ordering": {"unit": "C62"},
        "prices": [
            TERMS | {"type": "net_list", "amount": "10"},
            TERMS | {"type": "net_list", "amount": "9", "from_quantity": "10", "tax": "0.09"},
            TERMS | {"type": "net_customer", "amount": "1.234567890123456789"},
        ],
        "packaging": [{"unit": "BX", "minimum": "5", "weight": "0.000075"}],
        "extra": {"NOTE": "Kept"},
    },
    {"kind": "article", "number": "B", "texts": {"en": {"short": "<r>Loose</r>"}}},
    {
        "kind": "product",
        "manufacturer": "Maker",
        "number": "ALONE",
        "status_code": "130",
        "texts": {"en": {"short": "Alone"}},
        "media": [{"source": "https://a.example/2.jpg"}],
    },
)
ARTICLE, PRODUCT = ("article", "007"), ("product", "P")


class Book(dict):
    """A workbook as a spreadsheet opens and saves it. Each sheet is a list of rows by header."""

    def __init__(self, file):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file))
        self.headers = {}
        for name in workbook.sheet_names:
            self.headers[name], *rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
            self[name] = [dict(zip(self.headers[name], row, strict=True)) for row in rows]

    def saved(self):
        def cell(value):
            return f"'{value}" if str(value).startswith("=") else value

        rows = {
            name: [
                self.headers[name],
                *([cell(row.get(one)) for one in self.headers[name]] for row in self[name]),
            ]
            for name in self
        }
        return xlsx(rows)


@pytest.fixture
def book(acme):
    save_attribute(acme.pool, COMMAND_LINE, "acme", Attribute("wall", "number"))
    acme.publish(CATALOGUE)
    return Book(export(acme, "xlsx").file)


def prices_of(supplier, number="007"):
    return [(one["type"], one["amount"], one.get("tax")) for one in supplier.articles()[number]["prices"]]


def test_cells_keep_zeros_digits_and_text(acme, book):
    row = book["Articles"][0]
    exported = export(acme, "xlsx")

    assert list(row)[:2] == ["number", "texts.en.short"]
    assert (row["number"], row["texts.en.short"], row["price"]) == ("007", "=1+1", 10)
    assert (row["price.valid_from"], row["attributes.wall"]) == (date(2025, 1, 1), 1.234)
    assert [one["prices.amount"] for one in book["Prices"]] == ["1.234567890123456789", 9]
    assert book["Articles"][2]["texts.en.short"] == "<r>Loose</r>"
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(exported.file)).read("xl/worksheets/sheet1.xml")
    assert len(row["texts.en.long"]) <= 32_767 and "is cut" in exported.altered["texts.en.long"]
    assert {"extra", "classifications.ECLASS", "product.texts"} <= exported.altered.keys()


def test_csv_keeps_them_too_and_loses_no_list(acme, book):
    row = next(csv.DictReader(io.StringIO(export(acme, "csv").file.decode("utf-8-sig"))))

    assert (row["number"], row["texts.en.short"], row["texts.en.long"]) == ("007", "'=1+1", LONG)
    assert (row["price"], row["net_price"]) == ("10", "1.234567890123456789")
    assert '"from_quantity":"10"' in row["prices"] and "ECLASS" in row["classifications"]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_part_of_a_csv_cell_is_a_formula_whatever_separator_a_spreadsheet_expects(acme, separator):
    texts = {"short": 'a;=1+1; +2;"@3;b', "long": "Has:\n- a seal\n=1+1", "keywords": ["c;-1", "d"]}
    made = {"manufacturer": "Maker", "number": "P;=1"}
    media = [{"source": "https://a.example/1;-2.jpg"}]
    acme.publish(
        records(
            {"kind": "product", **made, "texts": {"en": texts}, "media": media},
            {"kind": "article", "number": "A;=1", "product": made, "texts": {"en": texts}},
        )
    )
    file = export(acme, "csv").file
    rows = csv.reader(io.StringIO(file.decode("utf-8-sig")), delimiter=separator)

    assert [cell for row in rows for cell in row if cell.lstrip(' "').startswith(tuple("=+-@"))] == []
    assert changes_by(acme, file) == {}


def test_a_csv_line_that_starts_with_a_minus_has_its_texts_in_quotes(acme):
    acme.publish('number,texts.en.short,price\n1+A1,"2"" tap",7.5\nB,Pipe,8\n')
    save_attribute(acme.pool, COMMAND_LINE, "acme", Attribute("cold", "number"))
    acme.publish("number,attributes.cold\n1+A1,-5\nB,5\n")
    columns = [OwnColumn(one) for one in ("attributes.cold", "number", "gtin", "price", "texts.en.short")]

    lines = export(acme, "csv", columns=columns).file.decode().split("\r\n")

    assert lines[1:] == ['-5,"1+A1",,7.5,"2"" tap"', "5,B,,8,Pipe", ""]


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_unedited_it_changes_nothing(acme, book, format):
    assert changes_by(acme, export(acme, format).file) == {}


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_one_without_restricted_values_does_not_clear_them(acme, book, format):
    assert changes_by(acme, export(acme, format, CONSUMER).file) == {}


def test_a_typed_currency_counts_and_a_deleted_column_does_not(acme):
    acme.publish("number,texts.en.short,price,price.currency\nA,Pipe,10,USD\n")
    for content, currency in (
        ("number,price\nA,11\n", "USD"),
        ("number,price,price.currency\nA,12,EUR\n", "EUR"),
    ):
        acme.publish(content)
        assert [one["currency"] for one in acme.articles()["A"]["prices"]] == [currency]


def test_each_edited_cell_changes_just_that(acme, book):
    edits = [
        ("Articles", 0, "price", 11, {ARTICLE: {"prices"}}),
        ("Articles", 0, "brand", "New", {PRODUCT: {"brand"}}),
        ("Articles", 0, "ordering.unit", "MTR", {ARTICLE: {"ordering"}}),
        ("Articles", 0, "texts.en.short", "Only the article's", {ARTICLE: {"texts"}}),
        ("Articles", 0, "texts.en.long", "Of both", {ARTICLE: {"texts"}, PRODUCT: {"texts"}}),
        ("Articles", 0, "attributes.wall", None, {PRODUCT: {"attributes"}}),
        ("Articles", 1, "brand", "Lone", {("product", "ALONE"): {"brand"}}),
        ("Prices", 1, "prices.amount", 8.5, {ARTICLE: {"prices"}}),
        ("Features", 0, "features.values", "1,5 | 3", {PRODUCT: {"classifications"}}),
        ("Media", 1, "media.code", "MD01", {("product", "ALONE"): {"media"}}),
    ]
    for sheet, row, column, value, changed in edits:
        book[sheet][row][column] = value
        assert changes_by(acme, book.saved()) == changed, column

    assert prices_of(acme)[1:] == [("net_list", "11", "0.21"), ("net_list", "8.5", "0.09")]
    assert acme.products()["P"]["classifications"]["ETIM"]["features"][0] == FEATURES[0] | {
        "values": ["1.5", "3"]
    }


def test_deleted_sheets_and_columns_touch_nothing(acme, book):
    def without(*gone):
        for name in [*book]:
            book.headers[name] = [one for one in book.headers[name] if not one.endswith(gone)]
            if name in gone:
                del book[name]
        return changes_by(acme, book.saved())

    assert (
        without(".tax", "currency", "from_quantity", ".de", "weight", ".names", "status_code", ".details")
        == {}
    )
    book["Articles"][0]["price"], book["Prices"][1]["prices.amount"] = 12, 7
    assert without() == {ARTICLE: {"prices"}}
    assert prices_of(acme)[1:] == [("net_list", "12", "0.21"), ("net_list", "7", "0.09")]
    assert without("Media", ".release", "manufacturer") == {}
    assert without("Articles") == {}
    assert without("Prices", "id") == {}


@pytest.mark.parametrize("gone", ["Prices", "price"])
def test_the_leading_price_and_the_others_do_not_need_each_other(acme, book, gone):
    if gone == "Prices":
        del book["Prices"]
        book["Articles"][0]["price"] = 12
    else:
        book.headers["Articles"].remove("price")
        book["Prices"][1]["prices.amount"] = 8
    acme.publish(book.saved())

    assert [amount for _, amount, _ in prices_of(acme)[1:]] == (
        ["12", "9"] if gone == "Prices" else ["10", "8"]
    )


def test_a_deleted_row_of_a_list_goes(acme, book):
    del book["Prices"][1]
    acme.publish(book.saved())

    assert prices_of(acme)[1:] == [("net_list", "10", "0.21")]


def test_a_deleted_article_is_removed_only_by_a_complete_upload(acme, book):
    del book["Articles"][2]
    assert changes_by(acme, book.saved()) == {}

    acme.publish(book.saved(), "complete")

    assert (list(acme.clean_set()), acme.products()["P"]["status_code"]) == (["B"], "126")


def test_a_full_sheet_goes_on_in_another(acme, book, monkeypatch):
    monkeypatch.setattr(sheets, "ROWS_A_SHEET", 1)
    file = export(acme, "xlsx").file

    assert {"Articles 3", "Prices 2", "Features 2"} <= Book(file).keys()
    assert changes_by(acme, file) == {}


def test_own_columns_have_their_names_and_order(acme, book):
    columns = [OwnColumn("net_price", "=Net"), OwnColumn("number", "Item"), OwnColumn("texts.de.short")]

    assert export(acme, "csv", columns=columns, brands=["old"]).file.decode("utf-8-sig").splitlines() == [
        "'=Net,Item,texts.de.short",
        "1.234567890123456789,007,",
    ]
    assert Book(export(acme, "xlsx", columns=columns).file).headers == {
        "Articles": ["=Net", "Item", "texts.de.short"]
    }


def test_a_number_a_description_and_a_price_in_the_template_suffice(acme, book):
    write_template(file := io.BytesIO(), "nl", [])
    template = Book(file.getvalue())
    template["Articles"] += [
        {"number": "0100", "texts.nl.short": "Buis", "price": 2.5},
        {"number": "007", "price": 12},
    ]

    provision = acme.submit(template.saved())
    assert provision.summary.findings.keys() <= {"missing-unit"}
    acme.reject(provision)
    changed = changes_by(acme, template.saved())

    assert changed == {("article", "0100"): "new", ("product", None): "new", ARTICLE: {"prices"}}
    [price] = acme.articles()["0100"]["prices"]
    assert (price["type"], price["amount"], price["currency"]) == ("net_list", "2.5", "EUR")
    assert prices_of(acme)[1:] == [("net_list", "12", "0.21"), ("net_list", "9", "0.09")]


@pytest.mark.parametrize(
    ("headers", "is_template"),
    [
        ("number,texts.nl.short,price", True),
        ("Number,Texts.NL.Short,My notes", True),
        ("number,price", True),
        ("number,description,price", False),
        ("Artikel,Prijs", False),
        ("texts.nl.short,price", False),
    ],
)
def test_only_technical_names_make_a_template(headers, is_template):
    layout = Layout("csv", [RecordSet("rows", [Column(name, "text") for name in headers.split(",")])])

    assert bool(template_plan(layout, [])) == is_template
