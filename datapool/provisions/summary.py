"""A run in numbers. Each batch counts for itself, and the counts are added up."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import field

from datapool.phrases import Phrase
from datapool.records.fields import count_filled
from datapool.records.model import ETIM, AnyRecord, Classification, Kind, Product
from datapool.validators.framework import Answer, Finding, Severity
from datapool.validators.questions import UNKNOWN_VALUE

OUTCOMES: dict[Kind, tuple[str, ...]] = {
    "product": ("new", "changed", "unchanged", "expired", "refused"),
    "article": ("new", "changed", "unchanged", "removed", "refused"),
}
# Every record has one, so its fill count is the number of records.
ALWAYS_FILLED = "status_code"
# In per cent. Price moves are counted below the first, between each two, and from the last on.
PRICE_MOVE_BOUNDS = (-50, -20, -10, -5, 0, 5, 10, 20, 50)
MAX_UNKNOWN_VALUES = 200

_BOUNDING_RATIOS = [1 + Decimal(bound) / 100 for bound in PRICE_MOVE_BOUNDS]


class Running(msgspec.Struct):
    """Counts over the supplier's live records, carried from one publication to the next."""

    before: dict[str, int] = {}
    change: dict[str, int] = {}

    @property
    def after(self) -> dict[str, int]:
        return dict(Counter(self.before) + Counter(self.change))


class Tally(msgspec.Struct):
    """The counts for one kind of record."""

    outcomes: dict[str, int] = {}
    changed_fields: dict[str, int] = {}
    filled: Running = field(default_factory=Running)


class Summary(msgspec.Struct):
    products: Tally = field(default_factory=Tally)
    articles: Tally = field(default_factory=Tally)
    # By "release class": the products in it, and their features that have a value.
    etim_products: Running = field(default_factory=Running)
    etim_features: Running = field(default_factory=Running)
    # By the number of bounds at or below the move.
    price_moves: dict[int, int] = {}
    # How many records were not parsed, because they had not changed.
    skipped: int = 0
    # If there are several, see `records.places`.
    data_files: list[str] = []

    # By check: all findings, those that no published report had, and the severity they had in this run.
    findings: dict[str, int] = {}
    new_findings: dict[str, int] = {}
    severities: dict[str, Severity] = {}
    # The checks that lacked their reference data.
    not_run: list[str] = []

    # By question: the records that it affects, and the answer that this run went by, if it had one.
    questions: dict[str, int] = {}
    answers: dict[str, Answer] = {}
    unknown_values: dict[str, int] = {}
    # If the file lacks columns that its plan uses: those, its new ones, and which may be which.
    missing_columns: list[str] = []
    new_columns: list[str] = []
    likely_renames: dict[str, str] = {}
    # Why it was not published automatically, though that was asked for.
    held_because: Phrase | None = None

    def to_map(self, code: str) -> Collection[str]:
        """What a question's choice `map` needs a counterpart for."""
        return self.unknown_values if code == UNKNOWN_VALUE.code else self.missing_columns

    def of(self, kind: Kind) -> Tally:
        return self.products if kind == "product" else self.articles

    def outcomes(self, kind: Kind) -> dict[str, int]:
        return {outcome: self.of(kind).outcomes.get(outcome, 0) for outcome in OUTCOMES[kind]}

    @property
    def changes(self) -> int:
        """How many records publishing would change."""
        outcomes = [*self.products.outcomes.items(), *self.articles.outcomes.items()]
        return sum(number for outcome, number in outcomes if outcome not in ("unchanged", "refused"))

    @property
    def delivered(self) -> int:
        """How many records the file has."""
        gone = ("expired", "removed")
        return max(
            sum(n for outcome, n in self.outcomes(kind).items() if outcome not in gone) for kind in OUTCOMES
        )

    @property
    def refused(self) -> int:
        return max(self.outcomes(kind)["refused"] for kind in OUTCOMES)

    def count(self, kinds: Iterable[Kind], outcome: str, number: int = 1) -> None:
        for kind in kinds:
            outcomes = self.of(kind).outcomes
            outcomes[outcome] = outcomes.get(outcome, 0) + number

    def count_records(self, records: Sequence[AnyRecord], sign: int) -> None:
        """With a sign of 1 they join the live records, and with -1 they leave them."""
        products = [record for record in records if isinstance(record, Product)]
        articles = [record for record in records if not isinstance(record, Product)]
        for tally, some in ((self.products, products), (self.articles, articles)):
            _add(tally.filled.change, count_filled(some), sign)
        classes: dict[tuple[str | None, str], list[Classification]] = defaultdict(list)
        for product in products:
            if (etim := product.classifications.get(ETIM)) and etim.code:
                classes[etim.release, etim.code].append(etim)
        for (release, code), alike in classes.items():
            filled = [1 for etim in alike for feature in etim.features if feature.values]
            _add(self.etim_products.change, {f"{release} {code}": len(alike)}, sign)
            _add(self.etim_features.change, {f"{release} {code}": len(filled)}, sign)

    def count_price_moves(self, ratios: Iterable[Decimal]) -> None:
        for ratio in ratios:
            place = bisect(_BOUNDING_RATIOS, ratio)
            self.price_moves[place] = self.price_moves.get(place, 0) + 1

    def count_findings(self, findings: Sequence[Finding], known: Sequence[bool]) -> None:
        plain = [pair for pair in zip(findings, known, strict=True) if pair[0].severity != "question"]
        _add(self.findings, Counter(finding.check for finding, _ in plain))
        _add(self.new_findings, Counter(finding.check for finding, is_known in plain if not is_known))
        self.severities |= {finding.check: finding.severity for finding, _ in plain}
        _add(self.questions, Counter(finding.check for finding in findings if finding.severity == "question"))
        _add(
            self.unknown_values,
            Counter(one.value or "" for one in findings if one.check == UNKNOWN_VALUE.code),
        )

    def add(self, other: Summary) -> None:
        for own, others in zip(self._counters(), other._counters(), strict=True):
            _add(own, others)
        self.skipped += other.skipped
        self.severities |= other.severities

    def follow(self, published: Summary) -> None:
        """Take up the running counts where the last publication left them."""
        for own, earlier in zip(self._running(), published._running(), strict=True):
            own.before = earlier.after

    def _running(self) -> list[Running]:
        return [self.products.filled, self.articles.filled, self.etim_products, self.etim_features]

    def _counters(self) -> list[dict[Any, int]]:
        return [
            *(
                self.products.outcomes,
                self.products.changed_fields,
                self.articles.outcomes,
                self.articles.changed_fields,
            ),
            *(self.price_moves, self.findings, self.new_findings, self.questions, self.unknown_values),
            *(running.change for running in self._running()),
        ]


def _add(total: dict[Any, int], more: Mapping[Any, int], sign: int = 1) -> None:
    for name, number in more.items():
        total[name] = total.get(name, 0) + sign * number
