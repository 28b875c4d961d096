"""A file's findings without a provision, and without MASTER."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.provisions.staging.batch import in_batches
from datapool.provisions.staging.duplicates import without_duplicates
from datapool.provisions.staging.parallel import in_order
from datapool.settings import Settings
from datapool.validators.across import NothingOutside, Surveyed, check_across, facts_of
from datapool.validators.framework import Finding, Rules, check_entry, refuses
from datapool.validators.package import check_package, checks_not_run, unreadable


@dataclass
class DryRun:
    # How many findings of each check are kept. None keeps all.
    shown: int | None
    format: str | None = None
    type: ProvisionType | None = None
    records: int = 0
    refused: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)

    def report(self, findings: list[Finding]) -> None:
        for finding in findings:
            self.counts[finding.check] += 1
            if self.shown is None or self.counts[finding.check] <= self.shown:
                self.findings.setdefault(finding.check, []).append(finding)

    @property
    def severities(self) -> set[str]:
        return {findings[0].severity for findings in self.findings.values()}


class _Unknowable(NothingOutside):
    """A mutation may refer to anything in MASTER."""

    def having(self, numbers: Collection[str]) -> Collection[str]:
        return list(numbers)


def check_file(
    path: Path, settings: Settings, rules: Rules, shown: int | None, overruled: ProvisionType | None = None
) -> DryRun:
    try:
        with open_delivery(path, settings, overruled) as delivery:
            result = DryRun(shown, delivery.format, delivery.type, len(delivery.pieces))
            for findings in _check(delivery, rules, settings.cores, result):
                result.report(findings)
    except UnreadableFile as error:
        result = DryRun(shown)
        result.report([unreadable(error)])
    return result


def _check(delivery: Delivery, rules: Rules, cores: int, result: DryRun) -> Iterator[list[Finding]]:
    def work(pieces: list[Piece], _: object) -> list[tuple[list[Finding], Surveyed | None]]:
        checked = [(entry, check_entry(entry, rules)) for entry, _ in map(delivery.read, pieces)]
        return [
            (
                found,
                None
                if refuses(found) or entry.intent == "delete"
                else Surveyed(entry.key or "", entry.line, facts_of(entry)),
            )
            for entry, found in checked
        ]

    result.not_run = checks_not_run(delivery.schema, rules)
    yield rules.weighed(check_package(delivery.supplier_glns, delivery.flaws, delivery.parameters.choices))
    distinct = without_duplicates(delivery, rules)
    yield distinct.findings
    surveyed, result.refused = [], len(distinct.refused)
    for batch in in_order(work, list(in_batches(distinct.pieces)), cores):
        for findings, record in batch:
            yield findings
            result.refused += refuses(findings)
            surveyed += [record] if record else []
    outside = NothingOutside() if delivery.type == "complete" else _Unknowable()
    across = rules.weighed(check_across(surveyed, {piece.key for piece in delivery.pieces}, outside))
    result.refused += len({finding.key for finding in across if finding.severity == "error"})
    yield across
