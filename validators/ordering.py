"""Level 6: units and quantities."""

from collections.abc import Iterator

from datapool.phrases import mark, say
from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, on_entries

_QUANTITIES = ("content_quantity", "minimum", "interval", "maximum")
_LEFT_OUT = mark("{problem} It is left out, and MASTER keeps any that it has.")

IMPOSSIBLE_QUANTITY = declare(
    "impossible-quantity",
    6,
    "warning",
    "A quantity is zero or below",
    "Give a quantity above zero, or leave it out.",
)


@on_entries(
    declare(
        "missing-unit",
        6,
        "warning",
        "An article or its price has no unit",
        "Give the order unit, such as C62 for a piece. Until then it is published without one.",
    ),
    having="article",
)
def missing_unit(entry: Entry, _: Rules) -> Iterator[Breach]:
    """A file that says nothing of ordering leaves the unit to MASTER."""
    article = entry.article
    if not article or (article.record.ordering and article.record.ordering.unit):
        return
    covered = "ordering" in article.covered and "ordering.unit" not in article.held
    if covered and not any(flaw.kind == "structure" for flaw in entry.flaws):
        if all(price.unit for price in article.record.prices):
            yield Breach(say("The article has no order unit."), "ordering.unit")
        else:
            yield Breach(say("With no order unit, the price does not say what it buys."), "ordering.unit")


@on_entries(IMPOSSIBLE_QUANTITY, having="article")
def order_quantities(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.article and (ordering := entry.article.record.ordering):
        for field in _QUANTITIES:
            if (quantity := getattr(ordering, field)) and (quantity == "0" or quantity[0] == "-"):
                setattr(ordering, field, None)
                entry.article.hold(f"ordering.{field}")
                message = say(_LEFT_OUT, problem=say("The quantity is not above zero."))
                yield Breach(message, f"ordering.{field}", quantity)


@on_entries(IMPOSSIBLE_QUANTITY, having="article")
def delivery_time(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.article and (days := entry.article.record.delivery_days) and days[0] == "-":
        entry.article.record.delivery_days = None
        entry.article.hold("delivery_days")
        yield Breach(say(_LEFT_OUT, problem=say("The delivery time is below zero.")), "delivery_days", days)


@on_entries(IMPOSSIBLE_QUANTITY, having="article")
def package_and_scale_quantities(entry: Entry, _: Rules) -> Iterator[Breach]:
    """These stay: the package or the price would mean something else without them."""
    if entry.article:
        for package in entry.article.record.packaging:
            if (most := package.maximum or package.minimum) and (most == "0" or most[0] == "-"):
                yield Breach(say("The package holds nothing. It is published as it is."), "packaging", most)
        for price in entry.article.record.prices:
            if (step := price.from_quantity) and step[0] == "-":
                message = say("The scale step starts below zero. It is published as it is.")
                yield Breach(message, "prices.from_quantity", step)


@on_entries(
    declare(
        "minimum-above-maximum",
        6,
        "warning",
        "A minimum quantity is above its maximum",
        "Correct one of the two. Both are published as they are.",
    ),
    having="article",
)
def minimum_above_maximum(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.article:
        article = entry.article.record
        for bounded in (article.ordering, *article.packaging):
            if (
                bounded
                and (most := bounded.maximum)
                and (least := bounded.minimum)
                and least != most
                and float(least) > float(most) > 0
            ):
                field = "ordering.minimum" if bounded is article.ordering else "packaging.minimum"
                yield Breach(say("The maximum is {maximum}.", maximum=most), field, least)
