"""Prices, with their scales and validity."""

from datetime import date
from typing import Any

import msgspec

from datapool.formats.bmecat.rules import Reading, Rules, section, set_aside, value
from datapool.formats.bmecat.xml import Element, children, type_of
from datapool.phrases import say
from datapool.records import values
from datapool.records.model import DecimalText, Price

# The type is required, and guessing a list price could publish a customer's own.
UNTYPED = "unknown"


class _Terms(msgspec.Struct, gc=False):
    """What a PRODUCT_PRICE_DETAILS element, or one price in it, says."""

    valid_from: date | None = None
    valid_to: date | None = None
    daily: bool = False
    amount: DecimalText | None = None
    factor: DecimalText | None = None
    currency: str | None = None
    tax: DecimalText | None = None
    from_quantity: DecimalText | None = None
    territories: list[str] = []
    unit: str | None = None
    unit_factor: DecimalText | None = None


def read_prices(reading: Reading, _: Any, element: Element) -> None:
    shared = _Terms()
    price_elements = reading.set_aside = []
    readable = _fill(reading, shared, element, _DETAILS)
    for price_element in price_elements:
        price_type, own = price_element.get("price_type", "").strip().lower() or UNTYPED, _Terms()
        if not (_fill(reading, own, price_element, _PRICE) and readable):
            reading.held_price_types.add(price_type)
        elif own.amount is not None:
            reading.article.record.prices.append(_price(reading, price_type, own.amount, own, shared))
        else:
            reading.keep(price_element)
            if price_type != "on_request" and not children(price_element, "PRICE_FORMULA"):
                reading.flaw(
                    "amount",
                    price_element,
                    "prices.amount",
                    say("of type {price_type} has no amount", price_type=price_type),
                )
                reading.held_price_types.add(price_type)


def _fill(reading: Reading, terms: _Terms, element: Element, rules: Rules) -> bool:
    """Whether all was readable. A price with one unreadable term is a wrong price."""
    flaws = reading.entry.flaws
    known = len(flaws)
    reading.fill(terms, element, rules)
    if len(flaws) == known:
        return True
    unreadable = [
        flaw for flaw in flaws[known:] if flaw.kind == "value" and flaw.field in _Terms.__struct_fields__
    ]
    for flaw in unreadable:
        flaw.kind, flaw.field = "price", f"prices.{flaw.field}"
    return not unreadable


def _price(reading: Reading, price_type: str, amount: DecimalText, own: _Terms, shared: _Terms) -> Price:
    defaults = reading.defaults
    factor = own.factor or defaults.price_factor or "1"
    unit_factor = own.unit_factor or shared.unit_factor
    return Price(
        type=price_type,
        amount=amount if factor == "1" else values.multiply(amount, factor),
        currency=own.currency or defaults.currency,
        quantity=None,
        unit=own.unit or shared.unit,
        from_quantity=own.from_quantity or "1",
        valid_from=shared.valid_from or defaults.valid_from,
        valid_to=shared.valid_to or defaults.valid_to,
        unit_factor=None if unit_factor == "1" else unit_factor,
        tax=own.tax,
        territories=sorted(set(own.territories)) or defaults.territories,
        daily=shared.daily,
    )


def _dated(reading: Reading, terms: _Terms, element: Element) -> None:
    rule = _DATES.get(type_of(element))
    if rule is None:
        reading.keep(element)
        reading.flaw(
            "value", element, "prices.validity", say("does not say whether it is a start or an end date")
        )
        return
    # Prices hold for whole days, so the time of day is left out.
    for day in children(element, "DATE") or [element]:
        rule(reading, terms, day)


def _territory(reading: Reading, terms: _Terms, element: Element) -> None:
    if territory := values.upper_code(element.text or ""):
        terms.territories.append(territory)


_DATES: Rules = {
    "valid_start_date": value("valid_from", values.first_day),
    "valid_end_date": value("valid_to", values.last_day),
}
_BASE = section(
    {"PRICE_UNIT": value("unit", values.code), "PRICE_UNIT_FACTOR": value("unit_factor", values.positive)}
)
_PRICE: Rules = {
    "PRICE_AMOUNT": value("amount", values.decimal),
    "PRICE_CURRENCY": value("currency", values.upper_code),
    "PRICE_FACTOR": value("factor", values.positive),
    "TAX": value("tax", values.decimal),
    "LOWER_BOUND": value("from_quantity", values.decimal),
    "TERRITORY": _territory,
    "PRICE_BASE": _BASE,
}
_DETAILS: Rules = {
    "DATETIME": _dated,
    "VALID_START_DATE": _DATES["valid_start_date"],
    "VALID_END_DATE": _DATES["valid_end_date"],
    "DAILY_PRICE": value("daily", values.flag),
    "PRODUCT_PRICE": set_aside,
    "PRICE_BASE": _BASE,
}
