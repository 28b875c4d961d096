"""A few facts of every accepted record of a file, for the checks across records."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol

import msgspec
from zstandard import compress, decompress

from datapool.records.entry import Entry
from datapool.records.model import ETIM, Product

SUCCESSOR = "followup"

_PART_RECORDS = 2_000


class Facts(msgspec.Struct, gc=False, array_like=True):
    gtin: str | None
    related: tuple[str, ...]
    successors: tuple[str, ...]
    # Empty for an ETIM class without a release.
    etim_release: str | None


class Located(Protocol):
    @property
    def key(self) -> str | None: ...
    @property
    def line(self) -> int: ...


_decode = msgspec.json.Decoder(list[Facts]).decode


class Survey:
    """The facts stay packed, and are unpacked a part at a time. As objects a million take 300 MB."""

    def __init__(self) -> None:
        self._records: list[Iterable[Located]] = []
        self._parts: list[bytes] = []

    def add(self, records: Iterable[Located], facts: Sequence[bytes]) -> None:
        self._records.append(records)
        for start in range(0, len(facts), _PART_RECORDS):
            packed = compress(b"[%b]" % b",".join(facts[start : start + _PART_RECORDS]), 1)
            # A copy, since zstandard leaves its result the room that it might have needed.
            self._parts.append(bytes(memoryview(packed)))

    def facts(self) -> Iterator[Facts]:
        return chain.from_iterable(_decode(decompress(part)) for part in self._parts)

    def __iter__(self) -> Iterator[tuple[Located, Facts]]:
        return zip(chain.from_iterable(self._records), self.facts(), strict=True)


def facts_of(entry: Entry) -> bytes:
    """As one line of JSON."""
    facts = Facts(entry.article.record.gtin if entry.article else None, (), (), None)
    if entry.product:
        product = entry.product.record
        if relations := product.relations:
            # A predecessor has usually left the catalogue.
            others = (one for one in relations if one.type not in (SUCCESSOR, "predecessor"))
            facts.related = tuple(one.number or "" for one in others)
            facts.successors = successors_of(product)
        if etim := product.classifications.get(ETIM):
            facts.etim_release = etim.release or ""
    return msgspec.json.encode(facts)


def successors_of(product: Product) -> tuple[str, ...]:
    return tuple([one.number or "" for one in product.relations if one.type == SUCCESSOR])
