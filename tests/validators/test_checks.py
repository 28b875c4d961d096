"""Tiny files through the real pipeline, and their exact findings."""

import pytest

from tests.catalogues import article, catalogue, element, gln, gtin, price
from tests.support import counts

PACKAGE = "<USER_DEFINED_EXTENSIONS><UDX.EDXF.PACKING_UNITS><UDX.EDXF.PACKING_UNIT><UDX.EDXF.GTIN>{}</UDX.EDXF.GTIN></UDX.EDXF.PACKING_UNIT></UDX.EDXF.PACKING_UNITS></USER_DEFINED_EXTENSIONS>"  # noqa: E501


def maker(number):
    return element("MANUFACTURER_IDREF", number, type="gln")


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (article("A", gtin=gtin(1), details=maker(gln(1))), None),
        (article("A", gtin="96385074"), None),
        (article("A", gtin="0000000000000"), None),
        (article("A", prices=price(None, "on_request")), None),
        (article("A", gtin="4006381333932"), ("gtin-check-digit", "warning", "gtin", "4006381333932")),
        (article("A", gtin="4.00638E+12"), ("gtin-check-digit", "warning", "gtin", "4.00638E+12")),
        (article("A", gtin="²" * 13), ("gtin-check-digit", "warning", "gtin", "²" * 13)),
        (article("A", PACKAGE.format("123")), ("gtin-check-digit", "warning", "packaging.gtin", "123")),
        (article("A", details=maker("123")), ("gln-check-digit", "warning", "manufacturer_gln", "123")),
        (article("A", prices=price("ten")), ("unreadable-price", "warning", "prices.amount", "ten")),
        (article("A", prices=price("NaN")), ("unreadable-price", "warning", "prices.amount", "NaN")),
        (article("A", prices=price("1,250")), ("unreadable-price", "warning", "prices.amount", "1,250")),
        (
            article("A", prices=price("1", start="03/04/2027")),
            ("unreadable-price", "warning", "prices.valid_from", "03/04/2027"),
        ),
        (article("A", prices=price("")), ("price-without-amount", "warning", "prices.amount", None)),
        (article("A", per="0"), ("unreadable-value", "warning", "ordering.price_quantity", "0")),
        (article("A", text=" "), ("missing-text", "error", "texts", None)),
        (article(None), ("missing-number", "error", "number", None)),
        (article("-"), ("missing-number", "error", "number", None)),
        (
            article("9" * 5000, part=None, text="Nines"),
            ("number-too-long", "error", "number", "9" * 199 + "…"),
        ),
        (
            article("A", details=element("PRODUCT_DETAILS", "")),
            ("misplaced-element", "error", "PRODUCT_DETAILS/PRODUCT_DETAILS", None),
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_record_gets_exactly_this_finding(acme, record, expected):
    provision = acme.submit(catalogue(article("clean"), record))

    found = [(one.check, one.severity, one.field, one.value, one.line) for one in acme.findings(provision)]
    assert found == ([(*expected, 6)] if expected else [])
    refused = expected and expected[1] == "error"
    assert counts(provision, "article") == ({"new": 1, "refused": 1} if refused else {"new": 2})


def test_copies_that_say_the_same_are_used_once(acme):
    provision = acme.publish(catalogue(article("A"), article("A", prices=price("10.00"))))

    assert [(one.check, one.line) for one in acme.findings(provision)] == [("duplicate-number", 6)]
    assert counts(provision, "article") == {"new": 1}
