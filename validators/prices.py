"""Level 6: prices and ordering."""

from collections.abc import Iterator

from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, flaws, on_entries

_KEPT = "{problem}. The price is left out, and MASTER keeps any that it has of this type."


@on_entries(
    declare(
        "unreadable-price",
        6,
        "warning",
        "A price cannot be read",
        "Write amounts as 1234.56, without a currency sign, and dates as 2027-12-31.",
    )
)
def unreadable_price(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "price", _KEPT)


@on_entries(
    declare(
        "price-without-amount",
        6,
        "warning",
        "A price has no amount",
        "Give the amount, use the price type on_request, or leave the price out.",
    )
)
def price_without_amount(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "amount", _KEPT)
