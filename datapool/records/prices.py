"""Which of an article's dated and scaled prices stands for it on a day."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Literal

from datapool.records.model import Price, price_role

Validity = Literal["valid", "lapsed", "future"]
_PREFERRED: tuple[Validity, ...] = ("valid", "lapsed", "future")


def validity(price: Price, today: date) -> Validity:
    if price.valid_on(today):
        return "valid"
    return "lapsed" if price.valid_to and price.valid_to < today else "future"


def rank(price: Price, today: date) -> tuple[int, int, Decimal, int]:
    """The lowest leads: today's for the smallest order, else the last that ended, else the next to start.

    Where periods overlap, as when an old price was never ended, the one that started last counts.
    """
    standing = validity(price, today)
    edge = {"valid": today, "lapsed": price.valid_to, "future": price.valid_from}[standing] or today
    scale = max(Decimal(price.from_quantity or 1), Decimal(1))
    return (
        _PREFERRED.index(standing),
        abs(edge - today).days,
        scale,
        -(price.valid_from or date.min).toordinal(),
    )


def leading_price(prices: Iterable[Price], role: str, today: date) -> Price | None:
    in_role = (one for one in prices if price_role(one.type) == role)
    return min(in_role, key=lambda one: rank(one, today), default=None)
