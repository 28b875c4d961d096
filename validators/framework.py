"""What a check is, what it may look at, and the catalogue of them all."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec

from datapool.phrases import Phrase, mark, say
from datapool.records.attributes import Attribute
from datapool.records.entry import Entry
from datapool.records.places import locate
from datapool.reference import Reference
from datapool.translations import tell

Severity = Literal["fatal", "question", "error", "warning", "action"]
SEVERITIES: dict[Severity, str] = {
    "fatal": "fails the provision",
    "question": "needs the uploader's choice",
    "error": "refuses the record",
    "warning": "publishes the record, without a value that is known to be wrong",
    "action": "reports what the pool did",
}
LEVELS = {
    1: "Package",
    2: "Structure",
    3: "Fields",
    4: "Identifiers",
    5: "Classification",
    6: "Prices and ordering",
    7: "References",
    8: "Against MASTER",
    9: "Questions",
}
MAX_SHOWN_LENGTH = 200

Share = Annotated[int, msgspec.Meta(ge=1, le=100)]
Count = Annotated[int, msgspec.Meta(ge=1, le=10**9)]


class Finding(msgspec.Struct, gc=False, array_like=True):
    check: str
    severity: Severity
    message: Phrase
    key: str | None = None
    field: str | None = None
    value: str | None = None
    line: int | None = None


class Placed(Finding, gc=False):
    """A finding as it is shown. Among several data files it names its own, and the line within that."""

    file: str | None = None

    @classmethod
    def of(cls, finding: Finding, data_files: Sequence[str]) -> Placed:
        placed = cls(*msgspec.structs.astuple(finding))
        placed.file, placed.line = locate(finding.line, data_files)
        return placed

    @property
    def place(self) -> str:
        return ", ".join(
            filter(None, [self.file, tell("line {line}", line=self.line) if self.line else None])
        )


@dataclass(frozen=True)
class Check:
    code: str
    level: int
    # Unless the operator has set another.
    severity: Severity
    title: str
    remedy: str
    # Whether the operator may: the pool cannot work with some records, whatever it is told.
    adjustable: bool = True
    # A question's choices and what each does, the harmless one first.
    choices: Mapping[str, str] = field(default_factory=dict)

    @property
    def harmless(self) -> str:
        return next(iter(self.choices))

    def finding(
        self,
        message: Phrase,
        key: str | None = None,
        field: str | None = None,
        value: str | None = None,
        line: int | None = None,
    ) -> Finding:
        return Finding(
            self.code, self.severity, message, _shown(key), _shown(field), _shown(value), line or None
        )


class Answer(msgspec.Struct, omit_defaults=True):
    choice: str
    # Another choice for single records, by number.
    exceptions: dict[str, str] = {}
    # For `unknown-value`: the code that each value stands for.
    mapping: dict[str, str] = {}
    source: Literal["given", "preset", "remembered"] = "given"


class Thresholds(msgspec.Struct, forbid_unknown_fields=True):
    """When a supplier is asked. Shares are in per cent."""

    removal_share: Share = 50
    removal_lesser_share: Share = 20
    removal_lesser_count: Count = 10
    removal_count: Count = 1000
    price_jump: Count = 50


@dataclass(frozen=True)
class Rules:
    """What the checks go by, besides the records."""

    reference: Reference
    severities: Mapping[str, Severity] = field(default_factory=dict)
    answers: Mapping[str, Answer] = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=Thresholds)
    # The supplier's own, by name.
    attributes: Mapping[str, Attribute] = field(default_factory=dict)

    def choice(self, question: Check, key: str | None) -> str:
        answer = self.answers.get(question.code)
        return answer.exceptions.get(key or "", answer.choice) if answer else question.harmless

    def weighed(self, findings: Iterable[Finding]) -> list[Finding]:
        """With the severities that the operator has set."""
        weighed = list(findings)
        for finding in weighed:
            finding.severity = self.severities.get(finding.check, finding.severity)
        return weighed


class Breach(NamedTuple):
    """What a check on one record yields. Without a line, it gets the record's."""

    message: Phrase
    field: str | None = None
    value: str | None = None
    line: int | None = None
    # For a function that serves several checks in one pass.
    check: Check | None = None


type EntryCheck = Callable[[Entry, Rules], Iterable[Breach]]
Having = Literal["article", "product", "flaws"]

CHECKS: dict[str, Check] = {}
_ENTRY_CHECKS: list[tuple[Check, EntryCheck, Having | None]] = []


def declare(
    code: str, level: int, severity: Severity, title: str, remedy: str, adjustable: bool = True
) -> Check:
    """Enter a check in the catalogue."""
    CHECKS[code] = Check(code, level, severity, title, remedy, adjustable and severity != "fatal")
    return CHECKS[code]


def declare_question(code: str, title: str, remedy: str, **choices: str) -> Check:
    CHECKS[code] = Check(code, 9, "question", title, remedy, False, choices)
    return CHECKS[code]


def on_entries(check: Check, having: Having | None = None) -> Callable[[EntryCheck], EntryCheck]:
    """Run the function on each record, or on those `having` that.

    It may look at nothing else, since its findings are replayed.
    """

    def register(function: EntryCheck) -> EntryCheck:
        _ENTRY_CHECKS.append((check, function, having))
        return function

    return register


def check_entries(entries: Sequence[Entry], rules: Rules) -> list[list[Finding]]:
    """Each entry's findings. Also takes the values that are known to be wrong out of the entries."""
    found: list[list[Finding]] = [[] for _ in entries]
    pairs = list(zip(entries, found, strict=True))
    those = {part: [pair for pair in pairs if getattr(pair[0], part)] for part in get_args(Having)}
    # One check at a time stays in the processor's caches, and takes less than half as long.
    for check, function, having in _ENTRY_CHECKS:
        for entry, findings in those[having] if having else pairs:
            for message, its_field, value, line, own in function(entry, rules):
                findings.append(
                    (own or check).finding(message, entry.key, its_field, value, line or entry.line)
                )
    return [findings and rules.weighed(findings) for findings in found]


def refuses(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def flaws(entry: Entry, kind: str, template: str = mark("{problem}.")) -> Iterator[Breach]:
    """What the reader could not use, as breaches."""
    for flaw in entry.flaws:
        if flaw.kind == kind:
            yield Breach(say(template, problem=flaw.problem), flaw.field, flaw.value, flaw.line)


def _shown(text: str | None) -> str | None:
    return text[: MAX_SHOWN_LENGTH - 1] + "…" if text and len(text) > MAX_SHOWN_LENGTH else text or None
