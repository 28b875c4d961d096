"""Level 6: prices. One that is only doubtful is published, with at most one finding of each kind."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from datetime import date
from itertools import pairwise

from datapool.phrases import mark, say
from datapool.records.entry import Entry
from datapool.records.model import EXPIRED, Price
from datapool.records.values import multiply
from datapool.validators.framework import Breach, Rules, declare, flaws, on_entries
from datapool.validators.questions import per_unit

# `net_list` is the list price before VAT, so to a customer's own price it is the gross one.
_NET_AND_GROSS = (
    ("net_customer", "net_list"),
    ("net_customer", "gros_list"),
    ("net_customer", "gross"),
    ("net_list", "gros_list"),
    ("net", "gross"),
)
_KEPT = mark("{problem}. The price is left out, and MASTER keeps any that it has of this type.")


@on_entries(
    declare(
        "unreadable-price",
        6,
        "warning",
        "A price cannot be read",
        "Write amounts as 1234.56, without a currency sign, and dates as 2027-12-31.",
    ),
    having="flaws",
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
    ),
    having="flaws",
)
def price_without_amount(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "amount", _KEPT)


@on_entries(
    declare(
        "missing-price",
        6,
        "warning",
        "An article has no price",
        "Give it a price, or one of type on_request. Any prices that MASTER has for it are cleared.",
    ),
    having="article",
)
def missing_price(entry: Entry, _: Rules) -> Iterator[Breach]:
    article = entry.article
    if article and not article.record.prices and "prices" in article.covered:
        explained = (
            article.record.status_code == EXPIRED
            or any(part.startswith("prices") for part in article.held)
            or any(flaw.kind == "structure" for flaw in entry.flaws)
            # A price on request or by a formula has no amount, and is kept there.
            or any(path.endswith("_PRICE") for path in article.record.extra)
            or any(kept for path, kept in article.record.extra.items() if path.endswith("/PriceOnRequest"))
        )
        if not explained:
            yield Breach(say("The article has no price."), "prices")


@on_entries(
    declare("negative-price", 6, "warning", "A price is below zero", "Give the amount that the buyer pays."),
    having="article",
)
def negative_price(entry: Entry, _: Rules) -> Iterator[Breach]:
    if not (article := entry.article):
        return
    sound, wrong = [], set()
    for price in article.record.prices:
        if price.amount and price.amount[0] == "-":
            wrong.add(f"prices.{price.type}")
            problem = say("The {type} price is below zero", type=price.type)
            yield Breach(say(_KEPT, problem=problem), "prices.amount", price.amount)
        else:
            sound.append(price)
    if wrong:
        article.record.prices, article.held = sound, article.held | wrong


@on_entries(
    declare(
        "zero-price",
        6,
        "warning",
        "A price is zero",
        "Nothing, if it is free: it is published so. Otherwise give the amount, or the type on_request.",
    ),
    having="article",
)
def zero_price(entry: Entry, _: Rules) -> Iterator[Breach]:
    for price in entry.article.record.prices if entry.article else ():
        if price.amount == "0":
            yield Breach(say("The {type} price is zero.", type=price.type), "prices.amount", "0")
            return


@on_entries(
    declare(
        "price-without-currency",
        6,
        "warning",
        "A price has no currency",
        "Name the currency in the header or with the price. Until then it is published without one.",
    ),
    having="article",
)
def price_without_currency(entry: Entry, _: Rules) -> Iterator[Breach]:
    for price in entry.article.record.prices if entry.article else ():
        if not price.currency:
            yield Breach(say("The {type} price has no currency.", type=price.type), "prices.currency")
            return


@on_entries(
    declare(
        "tax-rate",
        6,
        "warning",
        "A tax rate is not a fraction",
        "Write 21% as 0.21. The rate is published as it is.",
    ),
    having="article",
)
def tax_rate(entry: Entry, _: Rules) -> Iterator[Breach]:
    for price in entry.article.record.prices if entry.article else ():
        # In its one spelling, only a number from 0 up to 1 starts so.
        if price.tax and price.tax[0] != "0":
            message = say("This would be a tax of {percent}%.", percent=multiply(price.tax, "100"))
            yield Breach(message, "prices.tax", price.tax)
            return


@on_entries(
    declare(
        "net-above-gross",
        6,
        "warning",
        "A net price is above the gross price",
        "Check whether the two are swapped. Both are published.",
    ),
    having="article",
)
def net_above_gross(entry: Entry, _: Rules) -> Iterator[Breach]:
    prices = entry.article.record.prices if entry.article else []
    if len(prices) < 2:
        return
    rough: dict[str, list[float]] = {}
    for price in prices:
        amount = float(price.amount or 0) / float(price.quantity or 1) / float(price.unit_factor or 1)
        rough.setdefault(price.type, []).append(amount)
    for net_type, gross_type in _NET_AND_GROSS:
        if net_type in rough and gross_type in rough and max(rough[net_type]) > min(rough[gross_type]):
            for net, gross in _side_by_side(prices, net_type, gross_type):
                if per_unit(net) > per_unit(gross) > 0:
                    message = say(
                        "The {net} price is above the {gross} price of {amount}.",
                        net=net.type,
                        gross=gross.type,
                        amount=gross.amount,
                    )
                    yield Breach(message, "prices.amount", net.amount)
                    return


def _side_by_side(prices: list[Price], net_type: str, gross_type: str) -> Iterator[tuple[Price, Price]]:
    """Each net price with the gross one on the same terms that holds when it starts, or else the next."""
    grosses = _grouped(sorted((one for one in prices if one.type == gross_type), key=_start), _terms)
    for net in prices:
        if net.type == net_type and (like := grosses.get(_terms(net))):
            after = bisect_right(like, _start(net), key=_start)
            for gross in like[max(after - 1, 0) : after + 1]:
                if max(_start(net), _start(gross)) <= min(_end(net), _end(gross)):
                    yield net, gross
                    break


@on_entries(
    declare(
        "overlapping-prices",
        6,
        "warning",
        "Two prices hold at the same time",
        "End each price the day before the next starts, or give each its own scale step. Both are published.",
    ),
    having="article",
)
def overlapping_prices(entry: Entry, _: Rules) -> Iterator[Breach]:
    prices = entry.article.record.prices if entry.article else []
    if len(prices) < 2 or len({(price.type, price.from_quantity) for price in prices}) == len(prices):
        return
    lasting: dict[Hashable, Price] = {}
    for price in sorted(prices, key=_start):
        earlier = lasting.setdefault(like := (price.type, _terms(price)), price)
        if _start(price) <= min(_end(earlier), _end(price)) and per_unit(price) != per_unit(earlier):
            message = say(
                "A {type} price of {amount} holds on the same days and terms.",
                type=price.type,
                amount=earlier.amount,
            )
            yield Breach(message, "prices.amount", price.amount)
            return
        if _end(price) > _end(earlier):
            lasting[like] = price


@on_entries(
    declare(
        "rising-scale",
        6,
        "warning",
        "A larger order costs more per unit",
        "Give each step's price per price quantity, and not the total. The scale is published as it is.",
    ),
    having="article",
)
def rising_scale(entry: Entry, _: Rules) -> Iterator[Breach]:
    prices = entry.article.record.prices if entry.article else []
    if len(prices) < 2 or len({price.from_quantity for price in prices}) < 2:
        return
    for scale in _grouped(prices, _scale).values():
        for lower, higher in pairwise(sorted(scale, key=_step)):
            if per_unit(higher) > per_unit(lower) > 0 and _step(higher) > _step(lower):
                message = say(
                    "From {more} on, the {type} price is above the {amount} that holds from {fewer} on.",
                    more=higher.from_quantity,
                    type=higher.type,
                    amount=lower.amount,
                    fewer=lower.from_quantity,
                )
                yield Breach(message, "prices.amount", higher.amount)
                return


def _grouped(prices: list[Price], key: Callable[[Price], Hashable]) -> dict[Hashable, list[Price]]:
    groups: dict[Hashable, list[Price]] = {}
    for price in prices:
        groups.setdefault(key(price), []).append(price)
    return groups


def _terms(price: Price) -> Hashable:
    return price.currency, price.unit, price.from_quantity, *price.territories


def _scale(price: Price) -> Hashable:
    return price.type, price.currency, price.unit, price.valid_from, price.valid_to, *price.territories


def _start(price: Price) -> date:
    return price.valid_from or date.min


def _end(price: Price) -> date:
    return price.valid_to or date.max


def _step(price: Price) -> float:
    return float(price.from_quantity or 1)
