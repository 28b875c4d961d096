"""The figures behind the report's charts. The templates draw them."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from datapool.phrases import Phrase, say
from datapool.provisions.summary import PRICE_MOVE_BOUNDS, Summary
from datapool.reference import Reference
from datapool.reports.statistics import Share

SHOWN_CLASSES = 15


class Band(NamedTuple):
    """Price moves between two bounds, in per cent. The outermost bands are open."""

    low: int | None
    high: int | None
    prices: int

    @property
    def least(self) -> int:
        """The size of its smallest move."""
        return min(abs(bound) for bound in (self.low, self.high) if bound is not None)

    @property
    def description(self) -> Phrase:
        low, high, count = f"{self.low or 0:+}", f"{self.high or 0:+}", self.prices
        if self.low is None:
            return say("Below {high}%: {count:,}.", high=high, count=count)
        if self.high is None:
            return say("{low}% and up: {count:,}.", low=low, count=count)
        return say("From {low}% to {high}%: {count:,}.", low=low, high=high, count=count)


class EtimClass(NamedTuple):
    release: str
    code: str
    name: str | None
    products: int
    # Without the release's model, the total is unknown and so 0.
    features: Share


def price_spread(summary: Summary) -> list[Band]:
    """Empty if no price moves."""
    if not any(summary.price_moves.values()):
        return []
    bounds = pairwise((None, *PRICE_MOVE_BOUNDS, None))
    return [Band(low, high, summary.price_moves.get(index, 0)) for index, (low, high) in enumerate(bounds)]


def etim_completeness(summary: Summary, reference: Reference) -> list[EtimClass]:
    """The largest classes, after publishing."""
    filled, classes = summary.etim_features.after, []
    for key, products in Counter(summary.etim_products.after).most_common(SHOWN_CLASSES):
        release, _, code = key.partition(" ")
        model = reference.etim(release)
        possible = products * ((model and model.feature_count(code)) or 0)
        features = Share(min(filled.get(key, 0), possible) if possible else filled.get(key, 0), possible)
        classes.append(
            EtimClass(release, code, model.class_name(code) if model else None, products, features)
        )
    return classes
