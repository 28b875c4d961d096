"""Checks across records. They run afresh each time, on a few facts that are kept of every record."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Protocol

from datapool.phrases import say
from datapool.records.keys import number_of
from datapool.records.model import Kind
from datapool.validators.framework import Finding, declare
from datapool.validators.survey import Facts, Located, Survey

# How far a chain of successors is followed through MASTER. Within the file there is no limit.
MAX_STEPS_IN_MASTER = 50

SHARED_GTIN = declare(
    "shared-gtin",
    4,
    "warning",
    "One GTIN is on two articles",
    "Give each article, and each size of package, its own GTIN.",
)
UNKNOWN_RELATION = declare(
    "unknown-relation",
    7,
    "warning",
    "A relation names a record that you do not deliver",
    "Check the number, or deliver that record too. The relation is published as it is.",
)
UNKNOWN_SUCCESSOR = declare(
    "unknown-successor",
    7,
    "warning",
    "A successor is a record that you do not deliver",
    "Deliver the successor, so that buyers can move on to it.",
)
SUCCESSOR_CYCLE = declare(
    "successor-cycle", 7, "warning", "Successors run in a circle", "Let the newest article have no successor."
)


class Outside(Protocol):
    """The supplier's records of one kind that are not in the file, and stay."""

    def having(self, numbers: Collection[str]) -> Collection[str]: ...
    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]: ...
    def successors(self, numbers: Collection[str]) -> Mapping[str, Sequence[str]]: ...


class NothingOutside:
    """For a complete provision."""

    def having(self, numbers: Collection[str]) -> Collection[str]:
        return ()

    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]:
        return {}

    def successors(self, numbers: Collection[str]) -> Mapping[str, Sequence[str]]:
        return {}


def check_gtins(survey: Survey, outside: Outside) -> Iterator[Finding]:
    gtins = survey.tally.gtins
    first = outside.by_gtin(gtins)
    if first or len(set(gtins)) < len(gtins):
        shared = {*first, *(gtin for gtin, times in Counter(gtins).items() if times > 1)}
        holders = (
            (one.line, one.offset, _number(one), facts.gtin) for one, facts in survey if facts.gtin in shared
        )
        for line, _, number, gtin in sorted(holders):
            if gtin and (other := first.setdefault(gtin, number)) != number:
                message = say("Article {other} has the same GTIN.", other=other)
                yield SHARED_GTIN.finding(message, number, "gtin", gtin, line)


def check_relations(
    survey: Survey, kind: Kind, numbers: Set[str | None], outside: Outside
) -> Iterator[Finding]:
    """Those that name this kind of record. `numbers` are all that the file delivers, refused ones too."""

    def relating() -> Iterator[tuple[Located, Facts]]:
        return ((record, facts) for record, facts in survey if facts.kind == kind)

    unknown = survey.tally.targets[kind].difference(numbers)
    if unknown := unknown.difference(outside.having(unknown)):
        yield from _unknown_targets(relating(), unknown)
    if kind in survey.tally.with_successors:
        succeeded = [(record, facts) for record, facts in relating() if facts.successors]
        yield from _successor_cycles(succeeded, numbers, outside)


def _number(record: Located) -> str:
    return number_of(record.key) or ""


def _unknown_targets(relating: Iterable[tuple[Located, Facts]], unknown: set[str]) -> Iterator[Finding]:
    for one, facts in relating:
        for check, targets in ((UNKNOWN_RELATION, facts.related), (UNKNOWN_SUCCESSOR, facts.successors)):
            if targets and (missing := sorted(unknown.intersection(targets))):
                message = say(
                    "Numbers that are neither in the file nor stay in MASTER: {count}.", count=len(missing)
                )
                yield check.finding(message, _number(one), "relations", ", ".join(missing[:10]), one.line)


def _successor_cycles(
    succeeded: list[tuple[Located, Facts]], numbers: Set[str | None], outside: Outside
) -> Iterator[Finding]:
    following: dict[str, Sequence[str]] = {_number(one): facts.successors for one, facts in succeeded}
    found: Mapping[str, Sequence[str]] = following
    for _ in range(MAX_STEPS_IN_MASTER):
        beyond = {
            one
            for targets in found.values()
            for one in targets
            if one not in numbers and one not in following
        }
        if not beyond:
            break
        following |= (found := outside.successors(beyond))
    endless = _without_end(following)
    for one, facts in succeeded:
        if (number := _number(one)) in endless:
            message = say("Following its successors never comes to an end.")
            yield SUCCESSOR_CYCLE.finding(message, number, "relations", ", ".join(facts.successors), one.line)


def _without_end(following: dict[str, Sequence[str]]) -> set[str]:
    """The numbers in a cycle, and those that lead into one."""
    order = TopologicalSorter(following)
    # After reporting a cycle, the sorter still gives all that does not depend on one.
    with suppress(CycleError):
        order.prepare()
    endless = set(following)
    while ready := order.get_ready():
        order.done(*ready)
        endless.difference_update(ready)
    return endless
