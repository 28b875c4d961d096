from datetime import date

import pytest

from datapool.consumers.offers import unit_prices
from datapool.records.model import Article, Ordering, Price

TODAY = date(2030, 6, 1)


def price(amount, type="net_list", start=None, end=None, scale="1", per="1", unit="C62"):
    return Price(
        type, amount, "EUR", per, unit, scale, start and date(start, 1, 1), end and date(end, 12, 31)
    )


def offered(*prices, ordering=None):
    return unit_prices(Article("A", None, "126", list(prices), ordering=ordering), TODAY)


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        (
            [price("1", end=2029), price("2", scale="50"), price("3"), price("4", start=2031)],
            [("3", "valid")],
        ),
        ([price("1", end=2020), price("2", end=2029), price("4", start=2031)], [("2", "lapsed")]),
        ([price("1"), price("2", start=2028), price("3", start=2029)], [("3", "valid")]),
        ([price("2", start=2028), price("1", start=2029, scale="50")], [("2", "valid")]),
        ([price("5", start=2032), price("4", start=2031)], [("4", "future")]),
        (
            [price("1", "net_customer"), price("2", "nrp"), price("3")],
            [("3", "valid"), ("2", "valid"), ("1", "valid")],
        ),
        ([price("3", end=2029), price("1", "net_customer")], [("1", "valid"), ("3", "lapsed")]),
        (
            [price("12.5", per="1000"), price("2", "nrp", per="3")],
            [("0.0125", "valid"), ("0.66666667", "valid")],
        ),
        ([price(None)], [(None, "valid")]),
        ([], []),
    ],
)
def test_each_type_gives_todays_price_for_one_unit_and_else_the_latest(prices, expected):
    assert [(one.amount, one.validity) for one in offered(*prices)] == expected


def test_a_pack_is_also_priced_by_what_it_holds():
    box = Ordering("BX", "C62", "50")
    by_box, by_metre = offered(price("20", per="2", unit="BX"), price("1", "nrp", unit="MTR"), ordering=box)
    assert (by_box.amount, by_box.content_amount, by_box.content_unit) == ("10", "0.2", "C62")
    assert by_metre.content_amount is None
