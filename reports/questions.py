"""A provision's Level-9 questions: what each affects, and how it stands."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from datapool.consumers.scans import in_index_order
from datapool.errors import PoolError
from datapool.phrases import say
from datapool.pool import Pool
from datapool.provisions.answers import affected, given_answers, open_questions
from datapool.provisions.models import Provision
from datapool.reports.reviews import first_findings
from datapool.validators.framework import CHECKS, Answer, Check, Placed
from datapool.validators.questions import UNKNOWN_VALUE


class Asked(NamedTuple):
    check: Check
    total: int
    examples: list[Placed]
    # Given, preset or remembered.
    answer: Answer | None
    is_open: bool

    @property
    def choice(self) -> str:
        """The one that applies, if only for now."""
        return self.answer.choice if self.answer else self.check.harmless

    @property
    def exceptions(self) -> dict[str, str]:
        return self.answer.exceptions if self.answer else {}

    @property
    def holds_back(self) -> bool:
        """Whether the choice keeps something that was delivered out of MASTER."""
        return self.choice in ("keep", "refuse") and self.check is not UNKNOWN_VALUE


def questions(pool: Pool, provision: Provision, shown: int | None) -> list[Asked]:
    if provision.pruned_at:
        return []
    summary = provision.summary
    answers = summary.answers | given_answers(provision)
    unanswered = open_questions(summary, provision.answers)
    with pool.engine.connect() as connection, in_index_order(connection):
        return [
            Asked(
                check,
                summary.questions[code],
                first_findings(connection, provision, code, shown),
                answers.get(code),
                check in unanswered,
            )
            for code, check in CHECKS.items()
            if code in summary.questions
        ]


def affected_numbers(pool: Pool, provision: Provision, code: str, lines: Iterable[str]) -> list[str]:
    """Numbers as people type them. A line that is not itself a number may list several."""
    typed = {line.strip(): re.findall(r"[^\s,;]+", line) for line in lines if line.strip()}
    if any("\0" in line for line in typed):
        raise PoolError(say("No number holds a NUL character."))
    keys = list({*typed, *(part for parts in typed.values() for part in parts)})
    with pool.transaction() as session:
        found = affected(session, provision, code, keys)
    return [one for line, parts in typed.items() for one in ([line] if line in found else parts)]
