"""What a check is, and running the checks that need one record only."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from datapool.records.entry import Entry

Severity: TypeAlias = Literal["fatal", "error", "warning", "action"]
SEVERITIES: dict[Severity, str] = {
    "fatal": "fails the provision",
    "error": "refuses the record",
    "warning": "publishes the record, without a value that is known to be wrong",
    "action": "reports what the pool did",
}
MAX_SHOWN_LENGTH = 200


class Finding(msgspec.Struct, gc=False, array_like=True):
    check: str
    severity: Severity
    message: str
    key: str | None = None
    field: str | None = None
    value: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Check:
    code: str
    level: int
    severity: Severity
    title: str
    remedy: str

    def finding(
        self,
        message: str,
        key: str | None = None,
        field: str | None = None,
        value: str | None = None,
        line: int | None = None,
    ) -> Finding:
        return Finding(
            self.code, self.severity, message, _shown(key), _shown(field), _shown(value), line or None
        )


class Breach(NamedTuple):
    """What a check on one record yields. Without a line, it gets the record's."""

    message: str
    field: str | None = None
    value: str | None = None
    line: int | None = None


EntryCheck: TypeAlias = Callable[[Entry], Iterable[Breach]]

CHECKS: dict[str, Check] = {}
_ENTRY_CHECKS: list[tuple[Check, EntryCheck]] = []


def declare(code: str, level: int, severity: Severity, title: str, remedy: str) -> Check:
    """Enter a check in the catalogue."""
    CHECKS[code] = Check(code, level, severity, title, remedy)
    return CHECKS[code]


def on_entries(check: Check) -> Callable[[EntryCheck], EntryCheck]:
    """Run the function on each record. It may look at nothing else, since its findings are replayed."""

    def register(function: EntryCheck) -> EntryCheck:
        _ENTRY_CHECKS.append((check, function))
        return function

    return register


def check_entry(entry: Entry) -> list[Finding]:
    """Also takes the values that are known to be wrong out of the entry."""
    return [
        check.finding(message, entry.key, field, value, line or entry.line)
        for check, function in _ENTRY_CHECKS
        for message, field, value, line in function(entry)
    ]


def refuses(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def flaws(entry: Entry, kind: str, consequence: str = "") -> Iterator[Breach]:
    """What the reader could not use, as breaches."""
    for flaw in entry.flaws:
        if flaw.kind == kind:
            yield Breach(f"{flaw.problem}. {consequence}".strip(), flaw.field, flaw.value, flaw.line)


def _shown(text: str | None) -> str | None:
    return text[: MAX_SHOWN_LENGTH - 1] + "…" if text and len(text) > MAX_SHOWN_LENGTH else text or None
