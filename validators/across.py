"""Checks across records. They run afresh each time, on a few facts that are kept of every record."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Protocol

import msgspec

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.records.model import ETIM, Product
from datapool.validators.framework import Finding, declare

SUCCESSOR = "followup"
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


class Facts(msgspec.Struct, gc=False, array_like=True):
    gtin: str | None
    # Tuples, since most are empty, and an empty one takes no memory.
    related: tuple[str, ...]
    successors: tuple[str, ...]
    # Empty for an ETIM class without a release.
    etim_release: str | None = None


class Surveyed(msgspec.Struct, gc=False):
    key: str
    line: int
    facts: Facts


class Outside(Protocol):
    """The supplier's records of one kind that are not in the file, and stay."""

    def having(self, numbers: Collection[str]) -> Collection[str]: ...
    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]: ...
    def successors(self, numbers: Collection[str]) -> dict[str, list[str]]: ...


class NothingOutside:
    """For a complete provision."""

    def having(self, numbers: Collection[str]) -> Collection[str]:
        return ()

    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]:
        return {}

    def successors(self, numbers: Collection[str]) -> dict[str, list[str]]:
        return {}


def facts_of(entry: Entry) -> Facts:
    gtin = entry.article.record.gtin if entry.article else None
    if not entry.product:
        return Facts(gtin, (), ())
    product = entry.product.record
    # A predecessor has usually left the catalogue.
    related = [one.number or "" for one in product.relations if one.type not in (SUCCESSOR, "predecessor")]
    etim = product.classifications.get(ETIM)
    return Facts(gtin, (*related,), (*successors_of(product),), (etim.release or "") if etim else None)


def successors_of(product: Product) -> list[str]:
    return [one.number or "" for one in product.relations if one.type == SUCCESSOR]


def check_across(
    records: list[Surveyed], numbers: Collection[str | None], outside: Outside
) -> Iterator[Finding]:
    """`numbers` are all that the file delivers, refused ones too."""
    yield from _shared_gtins(records, outside)
    yield from _unknown_targets(records, numbers, outside)
    yield from _successor_cycles(records, numbers, outside)


def _shared_gtins(records: list[Surveyed], outside: Outside) -> Iterator[Finding]:
    gtins = [gtin for one in records if (gtin := one.facts.gtin)]
    first = outside.by_gtin(gtins)
    if first or len(set(gtins)) < len(gtins):
        for one in sorted(records, key=lambda record: (record.line, record.key)):
            if (gtin := one.facts.gtin) and (other := first.setdefault(gtin, one.key)) != one.key:
                message = say("Article {other} has the same GTIN.", other=other)
                yield SHARED_GTIN.finding(message, one.key, "gtin", gtin, one.line)


def _unknown_targets(
    records: list[Surveyed], numbers: Collection[str | None], outside: Outside
) -> Iterator[Finding]:
    unknown = set(chain.from_iterable([one.facts.related + one.facts.successors for one in records]))
    unknown.difference_update(numbers)
    unknown.difference_update(outside.having(unknown))
    for one in records if unknown else ():
        for check, targets in (
            (UNKNOWN_RELATION, one.facts.related),
            (UNKNOWN_SUCCESSOR, one.facts.successors),
        ):
            if missing := sorted(unknown.intersection(targets)):
                message = say(
                    "Numbers that are neither in the file nor stay in MASTER: {count}.", count=len(missing)
                )
                yield check.finding(message, one.key, "relations", ", ".join(missing[:10]), one.line)


def _successor_cycles(
    records: list[Surveyed], numbers: Collection[str | None], outside: Outside
) -> Iterator[Finding]:
    succeeded = [one for one in records if one.facts.successors]
    following: dict[str, Sequence[str]] = {one.key: one.facts.successors for one in succeeded}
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
    for one in succeeded:
        if one.key in endless:
            message = say("Following its successors never comes to an end.")
            yield SUCCESSOR_CYCLE.finding(
                message, one.key, "relations", ", ".join(one.facts.successors), one.line
            )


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
