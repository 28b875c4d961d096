"""A run in numbers. Each batch counts for itself, and the counts are added up."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from datapool.records.model import Kind

OUTCOMES: dict[Kind, tuple[str, ...]] = {
    "product": ("new", "changed", "unchanged", "expired", "refused"),
    "article": ("new", "changed", "unchanged", "removed", "refused"),
}
# Every record has one, so its fill count is the number of records.
ALWAYS_FILLED = "status_code"


class Tally(msgspec.Struct):
    """The counts for one kind of record. Fill counts are of live records, by field."""

    outcomes: dict[str, int] = {}
    changed_fields: dict[str, int] = {}
    filled_before: dict[str, int] = {}
    filled_change: dict[str, int] = {}

    @property
    def filled_after(self) -> dict[str, int]:
        return dict(Counter(self.filled_before) + Counter(self.filled_change))


class Summary(msgspec.Struct):
    products: Tally = msgspec.field(default_factory=Tally)
    articles: Tally = msgspec.field(default_factory=Tally)
    findings: dict[str, int] = {}
    # How many records were not parsed, because they had not changed.
    skipped: int = 0

    def of(self, kind: Kind) -> Tally:
        return self.products if kind == "product" else self.articles

    def outcomes(self, kind: Kind) -> dict[str, int]:
        return {outcome: self.of(kind).outcomes.get(outcome, 0) for outcome in OUTCOMES[kind]}

    def count(self, kinds: Iterable[Kind], outcome: str, number: int = 1) -> None:
        for kind in kinds:
            outcomes = self.of(kind).outcomes
            outcomes[outcome] = outcomes.get(outcome, 0) + number

    @property
    def changes(self) -> int:
        """How many records publishing would change."""
        outcomes = [*self.products.outcomes.items(), *self.articles.outcomes.items()]
        return sum(number for outcome, number in outcomes if outcome not in ("unchanged", "refused"))

    def add(self, other: "Summary") -> None:
        add_counts(self.findings, other.findings)
        self.skipped += other.skipped
        for own, others in ((self.products, other.products), (self.articles, other.articles)):
            for field in Tally.__struct_fields__:
                add_counts(getattr(own, field), getattr(others, field))


def add_counts(total: dict[str, int], more: dict[str, int]) -> None:
    for name, number in more.items():
        total[name] = total.get(name, 0) + number
