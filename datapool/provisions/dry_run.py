"""A file's findings without a provision, and without MASTER."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.formats.packing import Packed
from datapool.parallel import in_order
from datapool.plans.deliveries import Planning
from datapool.plans.opening import open_upload
from datapool.provisions.opening import check_tops
from datapool.provisions.staging.batch import in_batches
from datapool.provisions.staging.duplicates import without_duplicates
from datapool.provisions.staging.survey import check_whole
from datapool.records.entry import Entry
from datapool.scripts import World
from datapool.settings import Settings
from datapool.validators.across import NothingOutside
from datapool.validators.classification import check_releases
from datapool.validators.framework import Answer, Finding, Placed, Rules, check_entries, refuses
from datapool.validators.package import check_package, presets, unreadable
from datapool.validators.plans import passed_over
from datapool.validators.questions import CONFLICTING_DUPLICATES
from datapool.validators.reference_data import checks_not_run
from datapool.validators.survey import Survey, facts_of


@dataclass
class DryRun:
    # How many findings of each check are kept. None keeps all.
    shown: int | None
    format: str | None = None
    type: ProvisionType | None = None
    records: int = 0
    refused: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    findings: dict[str, list[Placed]] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)
    data_files: list[str] = field(default_factory=list)
    # Those given in advance, by question.
    answers: dict[str, Answer] = field(default_factory=dict)

    def report(self, findings: list[Finding]) -> None:
        for finding in findings:
            self.counts[finding.check] += 1
            if self.shown is None or self.counts[finding.check] <= self.shown:
                self.findings.setdefault(finding.check, []).append(Placed.of(finding, self.data_files))

    @property
    def severities(self) -> set[str]:
        """Without questions that need no more asking. An answer may refuse records, as an error does."""
        settled = {code for code, answer in self.answers.items() if answer.choice != "map" or answer.mapping}
        found: set[str] = {some[0].severity for code, some in self.findings.items() if code not in settled}
        asks = CONFLICTING_DUPLICATES.code in self.findings.keys() - settled
        return {*found, "error"} if self.refused and not asks else found


class _Unknowable(NothingOutside):
    """A mutation may refer to anything in MASTER."""

    def having(self, numbers: Collection[str]) -> Collection[str]:
        return list(numbers)


def check_file(
    path: Path,
    settings: Settings,
    rules: Rules,
    shown: int | None,
    overruled: ProvisionType | None = None,
    planning: Planning | None = None,
) -> DryRun:
    planning = planning or Planning(World(settings.today(), lambda kind, number: None))
    try:
        with open_upload(path, settings, planning, overruled) as delivery:
            result = DryRun(shown, delivery.format, delivery.type, len(delivery.pieces))
            result.data_files = [one.name for one in delivery.data_files]
            result.answers = {**rules.answers, **presets(delivery.parameters.choices)}
            for findings in _check(delivery, replace(rules, answers=result.answers), settings.cores, result):
                result.report(findings)
    except UnreadableFile as error:
        result = DryRun(shown)
        result.report([unreadable(error)])
    return result


def _check(delivery: Delivery, rules: Rules, cores: int, result: DryRun) -> Iterator[list[Finding]]:
    def work(pieces: Packed, _: object) -> list[tuple[Piece, list[Finding], bytes | None]]:
        return [
            (one, found, None if entry.intent == "delete" or refuses(found) else facts_of(entry, one.kind))
            for one, entry, found in checked(delivery, list(pieces), rules)
        ]

    result.not_run = checks_not_run(delivery.schema, rules)
    yield rules.weighed(check_package(delivery.supplier_glns, delivery.flaws, delivery.parameters.choices))
    yield check_tops(delivery, rules)
    distinct = without_duplicates(delivery, rules)
    yield distinct.findings
    surveyed, result.refused = Survey(), len(distinct.refused)
    read = 0
    for batch in in_order(work, list(in_batches(distinct.pieces)), cores):
        read += len(batch)
        surveyed.add(Packed(piece for piece, _, _ in batch), [facts for _, _, facts in batch])
        for _, findings, _ in batch:
            yield findings
            result.refused += refuses(findings)
    yield passed_over(len(distinct.pieces) - read + (delivery.matched.passed if delivery.matched else 0))
    outside = NothingOutside() if delivery.type == "complete" and not delivery.matched else _Unknowable()
    across, refused = check_whole(delivery, surveyed, delivery.keys, lambda _: outside, rules)
    result.refused += len(refused)
    yield across
    yield list(check_releases(surveyed, rules))


def checked(
    delivery: Delivery, pieces: list[Piece], rules: Rules
) -> list[tuple[Piece, Entry, list[Finding]]]:
    """Without those that a plan passes over."""
    parsed = zip(pieces, delivery.read_all(pieces), strict=True)
    read = [(piece, entry) for piece, (entry, _) in parsed if entry.intent != "skip"]
    found = check_entries([entry for _, entry in read], rules)
    return [(*pair, findings) for pair, findings in zip(read, found, strict=True)]
