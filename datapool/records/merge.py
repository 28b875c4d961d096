"""What a delivered record does to its MASTER version. Every format goes through here."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import lru_cache

from msgspec.structs import replace

from datapool.records.entry import Partial
from datapool.records.model import (
    ETIM,
    EXPIRED,
    REGULAR,
    Article,
    Classification,
    Ordering,
    Price,
    Product,
    Texts,
    price_role,
)

_DAY = timedelta(days=1)


def merge_product(old: Product | None, delivered: Partial[Product]) -> Product:
    if old is None:
        return delivered.record
    merged = _merge_parts(old, delivered)
    if old.status_code == EXPIRED and "status_code" not in delivered.covered | delivered.held:
        merged.status_code = REGULAR
    before, now = old.classifications.get(ETIM), merged.classifications.get(ETIM)
    if before and now and before != now:
        merged.classifications = merged.classifications | {ETIM: _amend_features(before, now)}
    return merged


def merge_article(old: Article | None, delivered: Partial[Article], today: date) -> Article:
    merged = _merge_parts(old, delivered) if old else replace(delivered.record)
    if "prices" in delivered.covered:
        prices = with_units(delivered.record.prices, merged.ordering or Ordering())
        if old:
            types = _covered_keys(delivered.covered, "prices")
            roles = set(map(price_role, types))
            others = {
                f"prices.{one.type}" for one in old.prices if types and price_role(one.type) not in roles
            }
            prices = _merge_prices(old.prices, prices, delivered.held | others, today)
        merged.prices = sorted(prices, key=Price.sort_key)
    return merged


def depends_on_date(delivered: Partial[Article], merged: Article) -> bool:
    """Whether older prices bridge the time until the delivered ones start."""
    if not any(price.valid_from for price in delivered.record.prices):
        return False
    if len(merged.prices) == len(delivered.record.prices) and not delivered.held:
        return False
    start = _starts(delivered.record.prices)
    return any((price.valid_from or date.min) < start(price.type) for price in merged.prices)


def texts_after[R: (Product, Article)](old: R, delivered: Partial[R]) -> Iterable[Texts]:
    return _merge_parts(old, delivered).texts.values()


def ordering_after(old: Article, delivered: Partial[Article]) -> Ordering | None:
    if "ordering" not in delivered.covered:
        return old.ordering
    return _merge_parts(old, delivered).ordering if delivered.held else delivered.record.ordering


def lay_over[R: (Product, Article)](below: Partial[R], above: Partial[R]) -> Partial[R]:
    """Both as one. A value that neither speaks of stays held."""

    def speaks_of(partial: Partial[R], value: str) -> bool:
        field, _, key = value.partition(".")
        parts = (value, field, value.rpartition(".")[0])
        delivered = field == "texts" and key.partition(".")[0] in partial.record.texts
        return value not in partial.held and (delivered or not partial.covered.isdisjoint(parts))

    held = (one for one in below.held | above.held if not speaks_of(below, one) and not speaks_of(above, one))
    return Partial(_merge_parts(below.record, above), below.covered | above.covered, frozenset(held))


def _merge_parts[R: (Product, Article)](old: R, delivered: Partial[R]) -> R:
    merged = replace(delivered.record)
    for field in _uncovered(old.__struct_fields__, delivered.covered):
        kept = getattr(old, field)
        if isinstance(kept, dict):
            cleared = _covered_keys(delivered.covered, field)
            kept = {key: item for key, item in kept.items() if key not in cleared} | getattr(merged, field)
        setattr(merged, field, kept)
    for part in delivered.held:
        _keep_part(old, merged, part)
    return merged


@lru_cache(maxsize=256)
def _uncovered(fields: tuple[str, ...], covered: frozenset[str]) -> list[str]:
    return [field for field in fields if field not in covered]


@lru_cache(maxsize=256)
def _covered_keys(covered: frozenset[str], field: str) -> frozenset[str]:
    return frozenset(part.partition(".")[2] for part in covered if part.startswith(field + "."))


def _keep_part[R: (Product, Article)](old: R, merged: R, part: str) -> None:
    field, _, key = part.partition(".")
    before, now = getattr(old, field), getattr(merged, field)
    if not before or field == "prices":
        return
    if field == "media":
        merged_sources = {one.source for one in now}
        setattr(merged, field, now + [one for one in before if one.source not in merged_sources])
    elif not key:
        setattr(merged, field, before)
    elif field == "texts" and "." in key:
        language, _, kind = key.rpartition(".")
        if text := getattr(before.get(language), kind, None):
            merged.texts = now | {language: replace(now.get(language) or Texts(), **{kind: text})}
    elif isinstance(before, dict):
        if key in before:
            setattr(merged, field, now | {key: before[key]})
    elif (value := getattr(before, key)) is not None:
        setattr(merged, field, replace(now or type(before)(), **{key: value}))


def _amend_features(before: Classification, now: Classification) -> Classification:
    if (before.code, before.release) != (now.code, now.release):
        return now
    delivered = {feature.code for feature in now.features}
    omitted = [feature for feature in before.features if feature.code not in delivered]
    return replace(now, features=sorted(now.features + omitted, key=lambda feature: feature.code or ""))


def with_units(prices: Iterable[Price], ordering: Ordering) -> list[Price]:
    """A price that does not say what it buys follows the article's ordering."""
    quantity = ordering.price_quantity or "1"
    return [
        replace(price, quantity=price.quantity or quantity, unit=price.unit or ordering.unit)
        for price in prices
    ]


def _merge_prices(old: list[Price], new: list[Price], held: frozenset[str], today: date) -> list[Price]:
    # A whole price type is held, or one scale would mix old steps with new.
    if "prices" in held:
        held = frozenset(f"prices.{price.type}" for price in old)
    roles = {price_role(part.removeprefix("prices.")) for part in held if part.startswith("prices.")}
    kept = [price for price in old if price_role(price.type) in roles]
    roles = {price_role(price.type) for price in kept}
    merged = kept + [price for price in new if price_role(price.type) not in roles]
    return merged + _bridges([price for price in old if price_role(price.type) not in roles], new, today)


def _bridges(old: list[Price], new: list[Price], today: date) -> list[Price]:
    """Today's prices stay until the delivered ones start. Any that were only announced are withdrawn."""
    start = _starts(new)
    announced = {(price.type, price.valid_from) for price in old}
    bridges = []
    for price in old:
        if start(price.type) > today and price.valid_on(today):
            eve = start(price.type) - _DAY
            # It ended only to make way for an announced price, so it now runs on.
            runs_on = (
                not price.valid_to
                or price.valid_to >= eve
                or (price.type, price.valid_to + _DAY) in announced
            )
            bridges.append(replace(price, valid_to=eve) if runs_on else price)
    return bridges


def _starts(prices: list[Price]) -> Callable[[str], date]:
    """When the first price of a type starts, or the first of all for a type that is not among them."""
    starts: dict[str, date] = {}
    for price in prices:
        role = price_role(price.type)
        starts[role] = min(price.valid_from or date.min, starts.get(role, date.max))
    first = min(starts.values(), default=date.min)
    return lambda price_type: starts.get(price_role(price_type), first)
