"""What a search asks for, as conditions on a product."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, Numeric, Text, bindparam, case, cast, func, select

from datapool.consumers.catalogue import cleaned
from datapool.consumers.matching import Condition, typed_values
from datapool.errors import PoolError
from datapool.master.tables import records
from datapool.records.facets import CHOICE, NUMBER, is_feature_code, is_number
from datapool.records.model import EXPIRED

MAX_FEATURES = 20


@dataclass(frozen=True)
class FeatureFilter:
    """A listed value, or else numbers from `low` to `high`. A product's own range need only overlap."""

    code: str
    value: str | None = None
    low: str | None = None
    high: str | None = None

    @classmethod
    def parse(cls, text: str) -> FeatureFilter:
        code, _, value = " ".join(text.split()).partition(":")
        low, dots, high = value.partition("..")
        bounds = [bound for bound in (low, high) if bound]
        if not is_feature_code(code) or not bounds or (dots and not all(map(is_number, bounds))):
            raise PoolError(
                f"The feature filter {text} is not valid. Write it as in EF000007:EV000270, "
                "EF000227:16, EF000227:10..16.5 or EF000227:10.. for at least 10."
            )
        if len(bounds) == 2 and Decimal(low) > Decimal(high):
            raise PoolError(f"The range {value} of {code} starts above its end.")
        if dots:
            return cls(code, None, low or None, high or None)
        return cls(code, None, value, value) if is_number(value) else cls(code, value)

    def __str__(self) -> str:
        return f"{self.code}:" + (self.value or "..".join((self.low or "", self.high or "")))


@dataclass(frozen=True)
class Criteria:
    """All that is set must match."""

    q: str | None = None
    supplier: str | None = None
    brand: str | None = None
    etim_class: str | None = None
    features: tuple[FeatureFilter, ...] = ()
    expired: bool = False

    def __post_init__(self) -> None:
        if self.features and not self.etim_class:
            raise PoolError("Features are filtered within a class. Give etim_class too.")
        if len(self.features) > MAX_FEATURES:
            raise PoolError(f"A search takes at most {MAX_FEATURES} feature filters.")

    def shape(self) -> Shape:
        given = (self.q and cleaned(self.q), self.supplier, self.brand, self.etim_class)
        typed, supplier, brand, etim_class = map(bool, given)
        ranges = sum(not one.value for one in self.features)
        return Shape(typed, supplier, brand, etim_class, len(self.features) - ranges, ranges, self.expired)

    def values(self) -> dict[str, object]:
        """For the statements of its shape."""
        given: dict[str, object] = {
            "supplier": self.supplier,
            "brand": self.brand,
            "etim_class": self.etim_class,
        }
        for n, one in enumerate(one for one in self.features if one.value):
            given[f"line_{n}"] = f"\n{one.code}{CHOICE}{one.value}\n"
        for n, one in enumerate(one for one in self.features if not one.value):
            given[f"start_{n}"] = f"\n{one.code}{NUMBER}"
            given[f"low_{n}"], given[f"high_{n}"] = Decimal(one.low or "-inf"), Decimal(one.high or "inf")
        return given | typed_values(cleaned(self.q or ""))


class Shape(NamedTuple):
    """Which criteria are set, without their values."""

    typed: bool
    supplier: bool
    brand: bool
    etim_class: bool
    listed_values: int
    ranges: int
    expired: bool

    def on_subject(self) -> Iterator[Condition]:
        if not self.expired:
            yield records.c.status_code != EXPIRED
        if self.brand:
            yield func.lower(records.c.brand) == func.lower(bindparam("brand", type_=Text))
        if self.etim_class:
            yield records.c.etim_class == bindparam("etim_class", type_=Text)
        for n in range(self.listed_values):
            yield func.strpos(records.c.features, bindparam(f"line_{n}", type_=Text)) > 0
        yield from map(_in_range, range(self.ranges))


def _in_range(n: int) -> Condition:
    features, start = records.c.features, bindparam(f"start_{n}", type_=Text)

    def overlaps(rest: ColumnElement[str]) -> Condition:
        line = func.split_part(rest, "\n", 1)
        lowest, highest = (cast(func.nullif(func.split_part(line, " ", end), ""), Numeric) for end in (1, -1))
        return (lowest <= bindparam(f"high_{n}", type_=Numeric)) & (
            highest >= bindparam(f"low_{n}", type_=Numeric)
        )

    each = (
        func.unnest(func.string_to_array(features, start))
        .table_valued("rest", with_ordinality="n")
        .render_derived()
    )
    # The first part lies before the feature, and holds no number.
    anywhere = select(each).where(case((each.c.n > 1, overlaps(each.c.rest)))).correlate_except(each).exists()
    # A feature is seldom given twice, and looking at its first line alone is much quicker.
    once = func.split_part(features, start, 3) == ""
    return case((once, overlaps(func.split_part(features, start, 2))), else_=anywhere)
