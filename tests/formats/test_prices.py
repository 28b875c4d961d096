from datetime import date

import pytest

from datapool.records.model import Price
from tests.catalogues import article, catalogue, element, price
from tests.formats.reading import article_with, entry_with, only_entry, refusal, with_defaults


def priced(terms, shared="", type="net_list"):
    return element("PRODUCT_PRICE_DETAILS", shared + element("PRODUCT_PRICE", terms, price_type=type))


def test_a_price_with_all_its_terms():
    terms = (
        "<PRICE_AMOUNT>61.60</PRICE_AMOUNT><PRICE_CURRENCY>chf</PRICE_CURRENCY><TAX>0,19</TAX>"
        "<PRICE_FACTOR>1.0570</PRICE_FACTOR><LOWER_BOUND>5</LOWER_BOUND><TERRITORY>DE</TERRITORY>"
        "<TERRITORY>AT</TERRITORY>"
    )
    shared = (
        "<DATETIME type='valid_start_date'><DATE>2027-01-02</DATE><TIME>10:00:00</TIME></DATETIME>"
        "<DATETIME type='valid_end_date'><DATE>2027-03-04</DATE></DATETIME><DAILY_PRICE>TRUE</DAILY_PRICE>"
    )
    period = date(2027, 1, 2), date(2027, 3, 4)
    assert article_with(prices=priced(terms, shared, "NRP")).prices == [
        Price("nrp", "65.1112", "CHF", None, None, "5", *period, None, "0.19", ["AT", "DE"], True)
    ]


def test_scales_and_periods_are_prices_of_their_own():
    prices = price("1.23456", scale=10, start=2027, end=2027) + price("2,5", start="2028-01-01") * 2
    assert [
        (one.amount, one.from_quantity, one.valid_from, one.valid_to)
        for one in article_with(prices=prices).prices
    ] == [("1.23456", "10", date(2027, 1, 1), date(2027, 12, 31)), ("2.5", "1", date(2028, 1, 1), None)]


def test_a_period_that_ends_before_it_starts_is_left_to_the_checks():
    (one,) = article_with(prices=price("1", start="2021-10-02", end="2021-10-01")).prices
    assert (one.valid_from, one.valid_to) == (date(2021, 10, 2), date(2021, 10, 1))


def test_the_header_gives_defaults():
    defaults = (
        "<TERRITORY>NL</TERRITORY><PRICE_FACTOR>2</PRICE_FACTOR>"
        "<VALID_START_DATE>2027</VALID_START_DATE><VALID_END_DATE>2028</VALID_END_DATE>"
    )
    period = date(2027, 1, 1), date(2028, 12, 31)
    assert only_entry(with_defaults(catalogue(article("A")), defaults)).article.record.prices == [
        Price("net_list", "20", "EUR", None, None, "1", *period, territories=["NL"])
    ]


def test_an_unreadable_default_fails_the_file():
    error = refusal(with_defaults(catalogue(article("A")), "<PRICE_FACTOR>1,057</PRICE_FACTOR>"))
    assert "PRICE_FACTOR on line 3 can mean 1.057 or 1057" in str(error)


BASE = "<PRICE_BASE><PRICE_UNIT>MTR</PRICE_UNIT><PRICE_UNIT_FACTOR>50</PRICE_UNIT_FACTOR></PRICE_BASE>"


@pytest.mark.parametrize(("inside", "beside"), [(BASE, ""), ("", BASE)])
def test_the_price_base_is_in_the_price_or_beside_it(inside, beside):
    (one,) = article_with(prices=priced("<PRICE_AMOUNT>3</PRICE_AMOUNT>" + inside, beside)).prices
    assert (one.unit, one.unit_factor) == ("MTR", "50")


@pytest.mark.parametrize(("spelt", "type"), [("udp_x", "udp_x"), ("net_customer",) * 2, (None, "unknown")])
def test_a_price_type_is_never_guessed(spelt, type):
    assert article_with(prices=price("1", spelt)).prices[0].type == type


@pytest.mark.parametrize(
    ("prices", "kind", "field"),
    [
        (price("€ 5"), "price", "prices.amount"),
        (price("1,250"), "price", "prices.amount"),
        (price("1", scale="many"), "price", "prices.from_quantity"),
        (price("1", start="01/02/2027"), "price", "prices.valid_from"),
        (price(None), "amount", "prices.amount"),
        (price(" "), "amount", "prices.amount"),
    ],
)
def test_an_unusable_price_is_left_out_and_its_type_held(prices, kind, field):
    entry = entry_with(prices=prices + price("2", "nrp"))
    assert [(flaw.kind, flaw.field, flaw.line) for flaw in entry.flaws] == [(kind, field, 5)]
    assert [one.type for one in entry.article.record.prices] == ["nrp"]
    assert entry.article.held == {"prices.net_list"}


@pytest.mark.parametrize("prices", [price(None, "on_request"), priced("<PRICE_FORMULA>F</PRICE_FORMULA>")])
def test_a_price_that_needs_no_amount_is_kept_under_extra(prices):
    entry = entry_with(prices=prices)
    assert (entry.flaws, entry.article.record.prices) == ([], [])
    assert "@price_type" in entry.article.record.extra["PRODUCT_PRICE_DETAILS/PRODUCT_PRICE"]


@pytest.mark.parametrize("quantity", ["0", "1,000", "box"])
def test_an_unreadable_price_quantity_takes_the_prices_with_it(quantity):
    entry = entry_with(per=quantity)
    assert [(flaw.kind, flaw.field) for flaw in entry.flaws] == [("value", "ordering.price_quantity")]
    assert str(entry.flaws[0].problem).endswith("so none of the prices can be used")
    assert (entry.article.record.prices, entry.article.held) == ([], {"prices", "ordering.price_quantity"})
