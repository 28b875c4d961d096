"""The statistics tab: how full each field is in MASTER now, and after publishing."""

from collections.abc import Collection
from typing import NamedTuple

from datapool.provisions.summary import ALWAYS_FILLED, Summary
from datapool.records.attributes import Attribute
from datapool.records.model import Article, Kind, Product
from datapool.reports.labels import field_label

_FIELDS = {"product": Product.__struct_fields__, "article": Article.__struct_fields__}


class Share(NamedTuple):
    filled: int
    total: int

    @property
    def percent(self) -> float | None:
        """To one decimal, but never 0 or 100 unless it is exactly that."""
        if not self.total:
            return None
        exact = 100 * self.filled / self.total
        return exact if exact in (0, 100) else min(99.9, max(0.1, round(exact, 1)))


class FillRate(NamedTuple):
    field: str
    label: str
    now: Share
    after: Share

    @property
    def is_complete(self) -> bool:
        """Such rows are hidden until asked for."""
        return self.after.percent == 100 and self.now.percent in (100, None)

    @property
    def falls(self) -> bool:
        return self.after.filled * self.now.total < self.now.filled * self.after.total


def fill_rates(summary: Summary, kind: Kind, attributes: Collection[Attribute] = ()) -> list[FillRate]:
    """In the record model's order. Expired products and removed articles do not count."""
    now, after = summary.of(kind).filled.before, summary.of(kind).filled.after
    if not now and not after:
        return []
    order = _FIELDS[kind]
    fields = sorted({*order, *now, *after}, key=lambda field: (order.index(field.partition(".")[0]), field))
    return [
        FillRate(field, field_label(field, attributes), _share(now, field), _share(after, field))
        for field in fields
    ]


def _share(counts: dict[str, int], field: str) -> Share:
    return Share(counts.get(field, 0), counts.get(ALWAYS_FILLED, 0))
