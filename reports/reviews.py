"""The review tab: findings by check."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import BigInteger, Connection, Row, Select, func, literal, literal_column, select

from datapool.consumers.scans import in_index_order
from datapool.phrases import Phrase
from datapool.pool import Pool
from datapool.provisions.dry_run import DryRun
from datapool.provisions.models import Provision, findings
from datapool.provisions.summary import Summary
from datapool.validators.framework import CHECKS, SEVERITIES, Check, Finding, Placed, Severity

SHOWN_MESSAGES = 250
FEWEST_SHOWN = 5
# Where a page starts: 1 among the known findings, the line (0 for none), and how many on it to skip.
CURSOR_PATTERN = r"^[01]-[0-9]{1,15}-[0-9]{1,9}$"

_decode_phrase = msgspec.json.Decoder(Phrase).decode


class Review(NamedTuple):
    check: Check
    severity: Severity
    total: int
    # How many no recent published report had. These come first in `findings`.
    new: int
    findings: list[Placed]

    @property
    def rows(self) -> list[tuple[Placed, bool]]:
        """Each finding, with whether it is known."""
        return [(finding, position >= self.new) for position, finding in enumerate(self.findings)]


class FindingsPage(NamedTuple):
    rows: list[tuple[Placed, bool]]
    next: str | None


def reviews(pool: Pool, provision: Provision, shown: int | None = SHOWN_MESSAGES) -> list[Review]:
    """Checks with new findings come first, and then the gravest."""
    if provision.what_is_pruned:
        return []
    summary = provision.summary
    with pool.engine.connect() as connection, in_index_order(connection):
        found = [
            review_of(summary, code, first_findings(connection, provision, code, shown))
            for code in summary.findings
        ]
    return sorted(found, key=_order)


def review_of(summary: Summary, code: str, shown: list[Placed]) -> Review:
    new = summary.new_findings.get(code, 0)
    return Review(CHECKS[code], summary.severities[code], summary.findings[code], new, shown)


def share_of_page(checks: int) -> int:
    """How many messages each check shows, where several share a page."""
    return max(FEWEST_SHOWN, SHOWN_MESSAGES // max(1, checks))


def findings_page(
    pool: Pool, provision: Provision, code: str, cursor: str | None, limit: int | None = None
) -> FindingsPage:
    """Without a `limit`, there is a next page only for a provision that asks for all messages."""
    pages, size = limit or provision.parameters.show_all_messages, limit or SHOWN_MESSAGES
    known, line, skip = map(int, (cursor if pages and cursor else "0-1-0").split("-"))
    alike = _of(provision).filter_by(check=code, known=bool(known))
    # Each stretch is one range of the index, so a late page is as quick as the first.
    stretches = [alike.where(findings.c.line >= literal(line, BigInteger))] if line else []
    stretches.append(alike.where(findings.c.line.is_(None)))
    if not known:
        stretches.append(_of(provision).filter_by(check=code, known=True))
    stretches[0] = stretches[0].offset(skip)
    rows: list[Row[*tuple[Any, ...]]] = []
    with pool.engine.connect() as connection, in_index_order(connection):
        for stretch in stretches:
            rows += connection.execute(stretch.limit(size + 1 - len(rows)))
    files = provision.summary.data_files
    shown = [(_finding(row, files), row.known) for row in rows[:size]]
    if not pages or len(rows) <= size:
        return FindingsPage(shown, None)
    *passed, following = [(int(row.known), row.line or 0) for row in rows]
    skip = passed.count(following) + (skip if following == (known, line) else 0)
    return FindingsPage(shown, f"{following[0]}-{following[1]}-{skip}")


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
) -> list[Placed]:
    """New ones first, and each group in the file's order."""
    rows = connection.execute(_of(provision).filter_by(check=code).limit(shown))
    files = provision.summary.data_files
    return [_finding(row, files) for row in rows]


def findings_about(pool: Pool, provision: Provision, numbers: list[str], line: int | None) -> list[Placed]:
    """Of one record: those with its number, or else those on its line."""
    own = select(findings).filter_by(run_id=provision.run_id).limit(SHOWN_MESSAGES)
    on_line = own.where(findings.c.check.in_(provision.summary.findings), findings.c.known.in_([False, True]))
    with pool.engine.connect() as connection:
        rows = connection.execute(
            own.where(func.coalesce(findings.c.key, literal_column("''")).in_(numbers))
        ).all()
        if line and not rows:
            rows = connection.execute(on_line.where(findings.c.line == literal(line, BigInteger))).all()
    return [_finding(row, provision.summary.data_files) for row in rows]


def all_findings(pool: Pool, provision: Provision) -> Iterator[tuple[Placed, bool]]:
    """Each with whether it is known, in flat memory."""
    files = provision.summary.data_files
    with pool.engine.connect() as connection, in_index_order(connection):
        for row in connection.execute(_of(provision), execution_options={"yield_per": 2000}):
            yield _finding(row, files), row.known


def _of(provision: Provision) -> Select[*tuple[Any, ...]]:
    in_order = (findings.c.check, findings.c.known, findings.c.line)
    return select(findings).filter_by(run_id=provision.run_id).order_by(*in_order)


def _finding(row: Row[*tuple[Any, ...]], data_files: list[str]) -> Placed:
    _, check, severity, message, key, field, value, line, _ = row
    return Placed.of(Finding(check, severity, _decode_phrase(message), key, field, value, line), data_files)
