"""A provision's Level-9 questions: what each affects, and how it stands."""

from typing import NamedTuple

from datapool.pool import Pool
from datapool.provisions.answers import given_answers, open_questions
from datapool.provisions.models import Provision
from datapool.reports.reviews import first_findings
from datapool.validators.framework import CHECKS, Answer, Check, Finding


class Asked(NamedTuple):
    check: Check
    total: int
    examples: list[Finding]
    # Given, preset or remembered.
    answer: Answer | None
    is_open: bool

    @property
    def choice(self) -> str:
        """The one that applies, if only for now."""
        return self.answer.choice if self.answer else self.check.harmless


def questions(pool: Pool, provision: Provision, shown: int | None) -> list[Asked]:
    summary = provision.summary
    answers = summary.answers | given_answers(provision)
    unanswered = open_questions(summary, provision.answers)
    with pool.engine.connect() as connection:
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
