"""A report in one line: whether the provision is safe to publish, and if not, why."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from datapool.phrases import Phrase, say
from datapool.provisions.answers import open_questions
from datapool.provisions.models import Provision
from datapool.provisions.summary import Summary
from datapool.reports.charts import price_spread
from datapool.validators.questions import DRASTIC_CHOICES, MASS_REMOVAL, PRICE_JUMP

# In per cent, and one of the bounds by which price moves are counted.
NOTABLE_PRICE_MOVE = 20


class Verdict(NamedTuple):
    tone: Literal["safe", "doubtful", "risky"]
    line: Phrase
    reasons: list[Phrase]


def verdict(provision: Provision) -> Verdict:
    summary = provision.summary
    if unanswered := len(open_questions(summary, provision.answers)):
        line = (
            say("Not ready: one question needs an answer.")
            if unanswered == 1
            else say("Not ready: {count} questions need an answer.", count=unanswered)
        )
        return Verdict("doubtful", line, [])
    risks, doubts = list(_risks(summary)), list(_doubts(summary))
    if risks:
        return Verdict("risky", say("Take care: this provision makes drastic changes."), risks + doubts)
    if doubts:
        return Verdict("doubtful", say("Look at these points before you approve."), doubts)
    if not summary.changes:
        return Verdict("safe", say("Safe: this provision changes nothing."), [])
    line = say("Looks safe: nothing is refused or removed, no price moves much, and no warning is new.")
    return Verdict("safe", line, [])


def _risks(summary: Summary) -> Iterator[Phrase]:
    for check, risk in (
        (MASS_REMOVAL, say("A mass removal is accepted.")),
        (PRICE_JUMP, say("Price jumps are accepted.")),
    ):
        answer = summary.answers.get(check.code)
        if answer and DRASTIC_CHOICES[check.code] in (answer.choice, *answer.exceptions.values()):
            yield risk


def _doubts(summary: Summary) -> Iterator[Phrase]:
    if count := summary.outcomes("article")["removed"]:
        yield say("Articles that leave MASTER: {count:,}.", count=count)
    if count := summary.outcomes("product")["expired"]:
        yield say("Products that expire: {count:,}.", count=count)
    if count := sum(band.prices for band in price_spread(summary) if band.least >= NOTABLE_PRICE_MOVE):
        yield say(
            "Prices that move by {percent}% or more: {count:,}.", percent=NOTABLE_PRICE_MOVE, count=count
        )
    lost = -sum(summary.etim_features.change.values())
    if lost > 0 and not summary.outcomes("product")["expired"]:
        yield say("ETIM feature values that are lost: {count:,}.", count=lost)
    if count := summary.refused:
        yield say("Refused records: {count:,}.", count=count)
    if count := sum(n for code, n in summary.new_findings.items() if summary.severities[code] == "warning"):
        yield say("New warnings: {count:,}.", count=count)
    if count := sum(summary.questions.values()):
        yield say("Cases that a choice settles: {count:,}.", count=count)
