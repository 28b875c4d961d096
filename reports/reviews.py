"""The review tab: findings by check."""

from typing import NamedTuple

from sqlalchemy import select

from datapool.pool import Pool
from datapool.provisions.models import Provision, findings
from datapool.validators.framework import CHECKS, SEVERITIES, Check, Finding

SHOWN_MESSAGES = 250


class Review(NamedTuple):
    check: Check
    total: int
    # The first in the file.
    findings: list[Finding]


def reviews(pool: Pool, provision: Provision, shown: int = SHOWN_MESSAGES) -> list[Review]:
    """The gravest first."""
    columns = [findings.c[name] for name in Finding.__struct_fields__]
    first = select(*columns).filter_by(run_id=provision.run_id).order_by(findings.c.line).limit(shown)
    with pool.engine.connect() as connection:
        found = [
            Review(
                CHECKS[code],
                total,
                [Finding(*row) for row in connection.execute(first.filter_by(check=code))],
            )
            for code, total in provision.summary.findings.items()
        ]
    return sorted(
        found, key=lambda one: (list(SEVERITIES).index(one.check.severity), one.check.level, one.check.code)
    )
