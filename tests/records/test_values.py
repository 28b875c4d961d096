from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from datapool.records import values


@pytest.mark.parametrize(
    ("spellings", "canonical"),
    [
        (
            ["1234.5", "1234,50", "1.234,5", "1,234.5", "1 234,5", "1\u00a0234.5", "1'234,50", "+01234.500"],
            "1234.5",
        ),
        (["1.234", "1234e-3"], "1.234"),
        (["0,125", ",125", ".125"], "0.125"),
        (["7.5E-5"], "0.000075"),
        (["100", "100.", "1E2", " 100.00\n"], "100"),
        (["1,000,000", "1 000 000"], "1000000"),
        (["-10", "-10,0"], "-10"),
        (["0", "-0.00"], "0"),
        (["", " ", "-"], None),
    ],
)
def test_a_decimal_has_one_spelling(spellings, canonical):
    assert {values.decimal(text) for text in spellings} == {canonical}


@pytest.mark.parametrize(
    ("convert", "text", "why"),
    [
        (values.decimal, "1,250", "can mean 1.250 or 1250"),
        (values.decimal, "1" * 41, "too long"),
        *(
            (values.decimal, text, "not a number")
            for text in ("€ 5", "NaN", "inf", "1_000", "1.2.3", "1,234 567", "1e999", "12 5", "\u0661")
        ),
        (values.positive, "0.0", "not above zero"),
        (values.positive, "-1", "not above zero"),
        (values.whole, "1.5", "not a whole number"),
        (values.whole, "1e30", "not a whole number"),
        (values.first_day, "2027-02-29", "not a day of the calendar"),
        *(
            (values.first_day, text, "YYYY-MM-DD")
            for text in ("01/02/2027", "01-02-2027", "270102", "46388", "1.2.27", "soon")
        ),
    ],
)
def test_an_unreadable_value_says_why(convert, text, why):
    with pytest.raises(ValueError, match=why):
        convert(text)


@given(st.decimals(-(10**15), 10**15, places=12))
def test_a_decimal_is_never_rounded(number):
    spelt = values.decimal(format(number, "f"))
    assert Decimal(spelt) == number
    assert values.decimal(spelt) == values.multiply(spelt, "1") == spelt


def test_products_are_exact():
    assert values.multiply("123456789012345.12345", "1.0000000000001") == "123456789012357.469128901234512345"


@pytest.mark.parametrize(
    ("text", "language", "read"),
    [
        ("850,000", "de", "850"),
        ("850,000", "en", "850,000"),
        ("850,000", "und", "850,000"),
        ("1.500", "de", "1.500"),
        ("1.500", "en", "1.5"),
        ("188.0", "nl", "188"),
        ("2,50", "no such", "2.5"),
        *((text, "de", text) for text in ("007", "1E5", "10 100", "M 8", "1/2")),
    ],
)
def test_a_measure_is_a_number_only_if_that_is_sure(text, language, read):
    assert values.measure(text, language) == read


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-02", " 2027-1-2 ", "20270102", "2027/01/02", "2.1.2027", "02.01.2027 0:00"),
        *("2027-01-02T23:30:00-05:00", "2027-01-02+01:00", "2027-01-02Z"),
    ],
)
def test_a_day(text):
    assert values.first_day(text) == values.last_day(text) == date(2027, 1, 2)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2028", date(2028, 1, 1), date(2028, 12, 31)),
        ("2028-02", date(2028, 2, 1), date(2028, 2, 29)),
        ("2028-02-05:00", date(2028, 2, 1), date(2028, 2, 29)),
        ("0000-00-00", None, None),
        ("", None, None),
    ],
)
def test_a_period(text, first, last):
    assert (values.first_day(text), values.last_day(text)) == (first, last)


@pytest.mark.parametrize(
    ("spellings", "language"),
    [
        ("dut nld NL nl-NL nl_BE", "nl"),
        ("ger DEU de", "de"),
        ("fre fra", "fr"),
        ("nor no", "no"),
        ("und -", "und"),
    ],
)
def test_a_language_has_one_code(spellings, language):
    assert {values.language(text) for text in spellings.split()} == {language}


@pytest.mark.parametrize(
    ("text", "gtin"),
    [
        ("96385074", "00000096385074"),
        ("012345678905", "00012345678905"),
        (" 87 12345-678906", "08712345678906"),
        ("8.71E+12", "8.71E+12"),
        ("123", "123"),
        *((text, None) for text in ("", "-", "0", "0000000000000")),
    ],
)
def test_gtins(text, gtin):
    assert values.gtin(text) == gtin


def test_texts_and_codes():
    assert values.line(" Ka\u0308se\n  rot ") == "Käse rot"
    assert values.paragraphs("\n   one  two\r\n\n   three\n") == "one two\n\nthree"
    assert [values.code(text) for text in ("007", "a.B", " - ", "0", "00")] == [
        "007",
        "a.B",
        None,
        None,
        "00",
    ]
    assert [values.flag(text) for text in (" TRUE", "1", "false", "")] == [True, True, False, False]
