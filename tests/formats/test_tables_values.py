"""Cells as text, numbers, dates and flags, and the type of a column."""

from datetime import date
from itertools import product

import pytest

from datapool.formats.tables import Table
from datapool.formats.tables.cells import Ambiguous
from datapool.formats.tables.column_types import typed_column
from datapool.formats.tables.numbers import read_number

APRIL_3, MARCH_4 = date(2027, 4, 3), date(2027, 3, 4)


def reader(type, *cells, **settings):
    return Table(["a"], list(cells), range(len(cells)), **settings).reader("a", type)


def first(type, *cells, **settings):
    """Its value, or why it has none."""
    try:
        return reader(type, *cells, **settings)(cells[0])
    except ValueError as problem:
        return str(problem)


SPELLINGS = {
    "text": {
        "0204": ("'0204", '="0204"', " 0204 "),
        "'t Hoekje": ("'t Hoekje",),
        "=1+1": ("'=1+1",),
        "8712345678906": ("8712345678906.0",),
        "2.0": ("2.0",),
        None: ("", "  "),
    },
    "number": {
        "12.5": ("12,50", "12.50", "€ 12,50", "'€ 12,50", "12,50\xa0€", "EUR 12.5", "$12.50", "1.25E+01"),
        "1234.5": ("1.234,50", "1,234.50", "1 234,5", "1'234.50", "CHF 1\u2019234.50"),
        "1234567": ("1.234.567", "1,234,567", "1 234 567"),
        "-12.5": ("-12,50", "€ -12,50", "-€ 12,50", "12,50-", "(12.50)", "\u221212.5"),
        "12": ("12,-", "€ 12,--", "012", "12.00"),
        "0.21": ("21%", "21,0 %"),
        "0.125": ("0,125", "0.125"),
        "0.000075": ("7.5E-05", "7.5e-5", "7,5E-05"),
        None: ("", "-", " € - "),
    },
    "date": {
        APRIL_3: (
            *("2027-04-03", "2027/4/3", "20270403", "2027-04-03T10:00:00Z", "03.04.2027", "3.4.27 10:30"),
            *("3 april 2027", "3-Apr-27", "April 3rd, 2027", "3 avr. 2027", "Samstag, 3. April 2027"),
        ),
        date(2027, 3, 25): ("25/03/2027", "3/25/2027", "25 mrt 2027", "25. März 2027", "Mar 25, 2027"),
        date(2027, 8, 1): ("1er août 2027",),
        None: ("", "0000-00-00"),
    },
    "boolean": {
        True: ("Ja", "yes", "x", "1", "WAHR", "oui"),
        False: ("nee", "No", "0", "FALSE"),
        None: ("",),
    },
}


@pytest.mark.parametrize("type", SPELLINGS)
def test_spellings(type):
    expected = {cell: value for value, cells in SPELLINGS[type].items() for cell in cells}
    assert {cell: first(type, cell) for cell in expected} == expected


@pytest.mark.parametrize(
    ("type", "cell", "reason"),
    [
        ("text", "8.71E+12", "a spreadsheet has rounded"),
        ("text", "8,71235E+12", "a spreadsheet has rounded"),
        ("text", "#N/B", "a spreadsheet's error"),
        ("number", "#DIV/0!", "a spreadsheet's error"),
        ("number", "on request", "is not a number"),
        ("number", "1,2,3", "is not a number"),
        ("number", "12-50", "is not a number"),
        ("number", "1.234", "can mean 1.234 or 1234: nothing in its column settles that, so set the channel"),
        ("date", "03/04/2027", "can mean 2027-04-03 or 2027-03-04: nothing in its column"),
        ("date", "31/02/2027", "is not a day of the calendar"),
        ("date", "31-12-99", "write the year in full"),
        ("date", "46471", "format its column as dates"),
        ("date", "3 jui 2027", "is not a date"),
        ("boolean", "maybe", "is neither yes nor no"),
    ],
)
def test_refusals(type, cell, reason):
    assert reason in first(type, cell)


@pytest.mark.parametrize(
    ("others", "setting", "expected"),
    [
        (["12,50"], None, "1234"),
        (["€ 2.000.000"], None, "1234"),
        (["0.125"], None, "1.234"),
        (["1,000.5", "n.a."], None, "1.234"),
        (["12", "2.500"], ",", "1234"),
        (["12.5"], ".", "1.234"),
        (["12.5"], ",", "its column contradicts the channel's decimal mark"),
        (["12.5", "12,5"], ".", "its column is written both ways"),
    ],
)
def test_a_number_is_settled_by_its_column_or_the_setting(others, setting, expected):
    found = first("number", "1.234", *["7"] * 3000, *others, decimal_mark=setting)
    assert found == expected or (" " in expected and expected in found)


def test_a_date_is_settled_by_its_column_or_the_setting():
    assert first("date", "03/04/2027", "25/04/2027 10:00") == APRIL_3
    assert first("date", "03/04/2027", "4/25/27") == MARCH_4
    assert first("date", "03.04.2027", "04.25.2027") == MARCH_4
    assert first("date", "03/04/2027", "2027-04-25", date_order="month first") == MARCH_4
    assert "both ways" in first("date", "03/04/2027", "25/04/2027", "04/25/2027")
    assert "contradicts" in first("date", "03/04/2027", "25/04/2027", date_order="month first")


def test_a_cell_that_is_read_differently_has_another_convention():
    readers = [
        reader("number", "1.234"),
        reader("number", "1.234", "1,5"),
        reader("number", "1.234", "1.5"),
        reader("number", "1.234", "1.5", decimal_mark=","),
    ]
    assert len({one.convention for one in readers}) == 4
    assert reader("number", "1.234", "77,25").convention == readers[1].convention


@pytest.mark.parametrize("mark", ".,")
def test_the_short_cut_for_usual_numbers_changes_nothing(mark):
    read = reader("number", decimal_mark=mark)
    wholes, fractions = ("0", "07", "10", "999", "1000"), ("", "0", "50", "000", "120", "1234")
    for sign, whole, own, fraction in product(("", "€ "), wholes, ".,", fractions):
        cell = f"{sign}{whole}{fraction and own}{fraction}"
        try:
            expected = read_number(cell)
        except Ambiguous as ambiguous:
            expected = ambiguous.readings[mark]
        assert read(cell) == expected


def test_a_column_says_which_currencies_it_names():
    table = Table(["a"], ["€ 1", "2 eur", "$3", "4", "Europe"], range(5))
    assert table.currencies("a") == {"EUR", "USD"}


@pytest.mark.parametrize(
    ("cells", "type"),
    [
        ("12 0204", "text"),
        ("8712345678906 0", "text"),
        ("8.71E+12", "text"),
        ("1 2 3 4 A5", "text"),
        ("1 2 3 4 unknown", "number"),
        ("1,5 2 3 4 5o", "number"),
        ("1.234 2.500", "number"),
        ("0 1", "number"),
        ("03/04/2027", "date"),
        ("20270403 20271231", "date"),
        ("ja nee", "boolean"),
    ],
)
def test_column_types(cells, type):
    assert typed_column("a", ["", *cells.split()]).type == type
