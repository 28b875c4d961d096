"""A provision's quality score, and its trend over the supplier's provisions."""

import math
from statistics import fmean
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from datapool.phrases import Phrase, say
from datapool.pool import Pool
from datapool.provisions.models import Provision, Publication, Run
from datapool.provisions.summary import ALWAYS_FILLED, Summary
from datapool.records.model import Kind

TREND_LENGTH = 10
_KEY_FIELDS: dict[Kind, tuple[str, ...]] = {
    "article": ("gtin", "prices"),
    "product": ("manufacturer", "classifications", "media"),
}
# The rest of a summary can be large, and the score does not need it.
_SCORED = ("products", "articles", "findings", "severities")


class Part(NamedTuple):
    meaning: Phrase
    weight: int
    share: float

    @property
    def points(self) -> float:
        return self.weight * self.share


class Quality(NamedTuple):
    parts: list[Part]

    @property
    def score(self) -> int:
        """Rounded down, so that 100 means faultless."""
        return math.floor(round(sum(part.points for part in self.parts), 9))


def quality(summary: Summary) -> Quality | None:
    if not summary.delivered:
        return None
    warnings = sum(n for code, n in summary.findings.items() if summary.severities[code] == "warning")
    fill_rates = [
        filled.get(field, 0) / filled[ALWAYS_FILLED]
        for kind, fields in _KEY_FIELDS.items()
        if (filled := summary.of(kind).filled.after).get(ALWAYS_FILLED)
        for field in fields
    ]
    accepted = say("Accepted: the share of the delivered records that no check refuses.")
    clean = say("Clean: 100% less the warnings per delivered record, and never below 0.")
    complete = say(
        "Complete: the mean fill rate, after publishing, of the articles' GTIN and prices "
        "and the products' manufacturer, classification and media."
    )
    return Quality(
        [
            Part(accepted, 40, 1 - summary.refused / summary.delivered),
            Part(clean, 30, max(0, 1 - warnings / summary.delivered)),
            Part(complete, 30, fmean(fill_rates or [0])),
        ]
    )


def trend(pool: Pool, provision: Provision) -> dict[int, int]:
    """The scores by provision: the last published uploads before this one, and then its own."""
    query = (
        select(Provision.id, *(Run.result[name] for name in _SCORED))
        .select_from(Publication)
        .join(Run, Run.id == Publication.run_id)
        .join(Provision, Provision.id == Publication.provision_id)
        .where(Publication.supplier_id == provision.supplier_id)
        .where(Provision.id < provision.id, Provision.file_key.is_not(None))
        .order_by(Publication.id.desc())
        .limit(TREND_LENGTH - 1)
    )
    with pool.transaction() as session:
        summaries = {
            provision_id: msgspec.convert(dict(zip(_SCORED, parts, strict=True)), Summary)
            for provision_id, *parts in reversed(session.execute(query).all())
        }
    summaries[provision.id] = provision.summary
    return {number: found.score for number, summary in summaries.items() if (found := quality(summary))}
