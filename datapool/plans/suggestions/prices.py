"""Suggestions for prices. What may be a purchase price is never offered as a public one."""

import re
from collections.abc import Iterator
from decimal import Decimal

from datapool.formats.tables.numbers import currencies_in
from datapool.plans.model import Assignment, Items
from datapool.plans.suggestions.headers import mentions, read_header
from datapool.plans.suggestions.model import Offer
from datapool.plans.suggestions.sources import Source, fixed, meaning_so, the_one
from datapool.records.model import PUBLIC_PRICE_TYPES

LIST, WITH_VAT, PURCHASE = "net_list", "gros_list", "net_customer"
CAPTIONS = {
    LIST: "List price, which every consumer sees",
    WITH_VAT: "List price with VAT, which every consumer sees",
    "nrp": "Recommended retail price, which every consumer sees",
    PURCHASE: "Purchase price, which stays restricted",
}

# Europe's. A column of 1 and 2 holds codes.
_VAT_RATES = {
    0,
    *range(5, 28),
    *map(Decimal, ("2.1", "2.5", "2.6", "3.8", "5.5", "7.7", "8.1", "13.5", "25.5")),
}
_PER = "price per"
_AMOUNTS = ("amount", "value")
_TYPES = "Price types"


def price_offers(sources: list[Source], record_set: str, currency: str) -> Iterator[Offer]:
    of_prices = holds_prices(record_set) and not meaning_so(sources, "texts.short", "description")
    sources = [_in_context(source, of_prices) for source in sources]
    terms = list(_terms(sources, of_prices))
    prices = [(source, kind) for source in sources if (kind := _type_of(source, record_set))]
    kinds = {kind for _, kind in prices}
    types = the_one([one for one in meaning_so(sources, "price_type") if of_prices or not one.header.vague])
    for source, kind in prices:
        header, own = source.header, _currency_of(source)
        target, caption, mappings = f"prices.{kind}", CAPTIONS[kind], {}
        assignments = [fixed("type", kind), source.into("amount")]
        if types and kind in (LIST, WITH_VAT):
            assignments[0] = types.into("type", mapping=_TYPES)
            mappings[_TYPES] = {text: _type_named(text) for text in sorted(set(types.texts))}
        if own and own != currency:
            assignments.append(fixed("currency", own))
            target, caption = f"{target}.{own}", f"{caption} ({own})"
        if header.meaning == _PER and header.number:
            assignments.append(fixed("quantity", str(header.number)))
        assignments += [term for term in terms if all(term.target != one.target for one in assignments)]
        # Beside a retail price, the plain price is often what dealers pay.
        beside_retail = header.vague and "nrp" in kinds and PURCHASE not in kinds
        unclear = header.meaning not in CAPTIONS or header.number > 1 or header.unit or beside_retail
        items = Items("prices", assignments, only_if_filled=True)
        candidate = source.candidate(items=[items], value_mappings=mappings)
        yield Offer(target, caption, candidate, doubtful=bool(unclear) and kind in (LIST, WITH_VAT))


def holds_prices(record_set: str) -> bool:
    return mentions("price", record_set.rpartition("/")[2])


def _in_context(source: Source, of_prices: bool) -> Source:
    header = source.header
    if of_prices and header.meaning in _AMOUNTS:
        return source.meaning(LIST)
    # `Price per 100` is a price, and `Price per` its quantity.
    if header.meaning == "quantity" and (header.number or header.unit or "." in "".join(source.numbers)):
        return source.meaning(_PER)
    return source


def file_currency(sources: list[Source]) -> str | None:
    """From a column of currencies or the first price: `Price USD` says nothing of a `Price` before it."""
    columns = [currencies_in(" ".join(set(one.texts))) for one in meaning_so(sources, "currency")]
    prices = [one for one in sources if _type_of(one, "")]
    signs = [one.table.currencies(one.column.name) for one in prices]
    named = [*columns, *map(_currencies, prices[:1]), *signs]
    return next((min(codes) for codes in named if len(codes) == 1), None)


def _currency_of(source: Source) -> str | None:
    named = _currencies(source)
    return min(named) if len(named) == 1 else None


def scale_of(sources: list[Source], of_prices: bool = False) -> Source | None:
    found = meaning_so(sources, "from_quantity")
    return the_one([one for one in found if one.is_a("number") and (of_prices or not one.header.vague)])


def _currencies(source: Source) -> set[str]:
    return currencies_in(source.column.name.replace("_", " ")) | source.table.currencies(source.column.name)


def _type_of(source: Source, record_set: str) -> str | None:
    name, header = source.column.name, source.header
    if (
        not source.is_a("number")
        or mentions("no_price", f"{record_set} {name}")
        or len(_currencies(source)) > 1
    ):
        return None
    known = header.meaning if header.meaning in CAPTIONS else None
    if not (known or header.meaning == _PER or (not header.meaning and _hints_at_money(source))):
        return None
    # A header that is known as a whole may well say `net`, as in `Net list price`.
    unclear = f"{record_set} {name if header.vague or not known else name.rpartition('/')[0]}"
    if header.meaning != "nrp" and mentions("purchase", unclear):
        return PURCHASE
    kind = known or LIST
    return WITH_VAT if kind == LIST and "with_vat" in header.endings else kind


def _hints_at_money(source: Source) -> bool:
    own = source.column.name.rpartition("/")[2]
    has_decimals = any(re.search(r"[.,]\d", text) for text in source.texts)
    # Whole numbers under `Price group` are codes.
    return (mentions("price", own) and has_decimals) or bool(_currencies(source))


def _type_named(text: str) -> str:
    """A type that is not known stays restricted."""
    header = read_header(text)
    if header.meaning in PUBLIC_PRICE_TYPES and not header.vague:
        return header.meaning
    return PURCHASE if header.meaning == PURCHASE else text.lower()


def _terms(sources: list[Source], of_prices: bool) -> Iterator[Assignment]:
    """What other columns say of each price in their row."""
    is_code = re.compile(r"[A-Za-z]{3}|[€£]").fullmatch
    if currency := the_one([one for one in meaning_so(sources, "currency") if one.mostly(is_code)]):
        yield currency.into("currency")
    if tax := the_one([one for one in meaning_so(sources, "tax") if _holds_vat_rates(one)]):
        # The next file may well have 21% or 0.21 where this one has 21.
        yield tax.into("tax", f"{tax.in_script} / 100 if {tax.in_script} >= 1 else {tax.in_script}")
    counts = [one for one in meaning_so(sources, "quantity") if one.numbers]
    # In some systems a price unit of 2 means per hundred.
    if quantity := the_one([one for one in counts if not {"0", "2", "3"} & set(one.numbers)]):
        yield quantity.into("quantity")
    if scale := scale_of(sources, of_prices):
        yield scale.into("from_quantity")
    for target in ("valid_from", "valid_to"):
        if day := the_one([one for one in meaning_so(sources, target) if one.is_a("date")]):
            yield day.into(target)


def _holds_vat_rates(source: Source) -> bool:
    rates = set(map(Decimal, source.numbers))
    return any(rates) and all((rate if rate >= 1 else rate * 100) in _VAT_RATES for rate in rates)
