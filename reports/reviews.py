"""The review tab: findings by check."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, Select, select

from datapool.phrases import Phrase
from datapool.pool import Pool
from datapool.provisions.dry_run import DryRun
from datapool.provisions.models import Provision, findings
from datapool.validators.framework import CHECKS, SEVERITIES, Check, Finding, Severity

SHOWN_MESSAGES = 250

_decode_phrase = msgspec.json.Decoder(Phrase).decode


class Review(NamedTuple):
    check: Check
    severity: Severity
    total: int
    # How many no recent published report had. These come first in `findings`.
    new: int
    findings: list[Finding]


def reviews(pool: Pool, provision: Provision, shown: int | None = SHOWN_MESSAGES) -> list[Review]:
    """Checks with new findings come first, and then the gravest."""
    summary = provision.summary
    with pool.engine.connect() as connection:
        found = [
            Review(
                CHECKS[code],
                summary.severities[code],
                total,
                summary.new_findings.get(code, 0),
                first_findings(connection, provision, code, shown),
            )
            for code, total in summary.findings.items()
        ]
    return sorted(found, key=_order)


def dry_run_reviews(result: DryRun) -> list[Review]:
    found = [
        Review(CHECKS[code], some[0].severity, result.counts[code], result.counts[code], some)
        for code, some in result.findings.items()
    ]
    return sorted(found, key=_order)


def _order(review: Review) -> tuple[Any, ...]:
    return not review.new, list(SEVERITIES).index(review.severity), review.check.level, review.check.code


def first_findings(
    connection: Connection, provision: Provision, code: str, shown: int | None
) -> list[Finding]:
    """New ones first, and each group in the file's order."""
    return [_finding(row) for row in connection.execute(_of(provision).filter_by(check=code).limit(shown))]


def all_findings(pool: Pool, provision: Provision) -> Iterator[tuple[Finding, bool]]:
    """Each with whether it is known, in flat memory."""
    with pool.engine.connect() as connection:
        for row in connection.execution_options(yield_per=2000).execute(_of(provision)):
            yield _finding(row), row.known


def _of(provision: Provision) -> Select[*tuple[Any, ...]]:
    in_order = (findings.c.check, findings.c.known, findings.c.line)
    return select(findings).filter_by(run_id=provision.run_id).order_by(*in_order)


def _finding(row: Row[*tuple[Any, ...]]) -> Finding:
    _, check, severity, message, key, field, value, line, _ = row
    return Finding(check, severity, _decode_phrase(message), key, field, value, line)
