"""A few facts of every accepted record of a file, for the checks across records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from compression import zstd
from functools import cached_property
from itertools import batched, chain, compress, starmap
from operator import attrgetter
from typing import NamedTuple, Protocol

import msgspec

from datapool.records.entry import Entry
from datapool.records.model import ETIM, Kind, Product

SUCCESSOR = "followup"

_PART_RECORDS = 2_000


class Facts(msgspec.Struct, gc=False, array_like=True):
    gtin: str | None
    # Empty for an ETIM class without a release.
    etim_release: str | None
    related: tuple[str, ...] = ()
    successors: tuple[str, ...] = ()
    # Of the records that those name. A product of its own names products.
    kind: Kind = "article"


class Tally(NamedTuple):
    gtins: list[str]
    etim_releases: Counter[str | None]
    # The numbers that relations name.
    targets: dict[Kind, set[str]]
    with_successors: set[Kind]


class Located(Protocol):
    @property
    def key(self) -> str | None: ...
    @property
    def line(self) -> int: ...
    @property
    def offset(self) -> int: ...


_decode = msgspec.json.Decoder(list[Facts]).decode


class Survey:
    """The facts stay packed, and are unpacked a part at a time. As objects a million take 300 MB."""

    def __init__(self) -> None:
        # With a byte for each that says whether it has facts.
        self._records: list[tuple[Iterable[Located], bytes]] = []
        self._parts: list[bytes] = []

    def add(self, records: Iterable[Located], of_each: Sequence[bytes | None]) -> None:
        """It keeps the records. There are no facts of one that is not accepted."""
        self._records.append((records, bytes(map(bool, of_each))))
        for part in batched(filter(None, of_each), _PART_RECORDS, strict=False):
            self._parts.append(zstd.compress(b"[%b]" % b",".join(part), level=1))

    def __iter__(self) -> Iterator[tuple[Located, Facts]]:
        records = chain.from_iterable(starmap(compress, self._records))
        return zip(records, chain.from_iterable(self._unpacked()), strict=True)

    @cached_property
    def tally(self) -> Tally:
        """Once all are added. It tells most checks that they need not look at each record."""
        tally = Tally([], Counter(), {"article": set(), "product": set()}, set())
        for part in self._unpacked():
            tally.gtins.extend(filter(None, map(attrgetter("gtin"), part)))
            tally.etim_releases.update(map(attrgetter("etim_release"), part))
            for facts in [one for one in part if one.related or one.successors]:
                tally.targets[facts.kind].update(facts.related, facts.successors)
                if facts.successors:
                    tally.with_successors.add(facts.kind)
        return tally

    def _unpacked(self) -> Iterator[list[Facts]]:
        return map(_decode, map(zstd.decompress, self._parts))


def facts_of(entry: Entry, own_kind: Kind | None) -> bytes:
    """As one line of JSON, which leaves out what is default. Takes the kind of a record that comes alone."""
    gtin = entry.article.record.gtin if entry.article else None
    product = entry.product.record if entry.product else None
    etim = product.classifications.get(ETIM) if product else None
    release = (etim.release or "") if etim else None
    if not (product and product.relations):
        return msgspec.json.encode((gtin, release))
    # A predecessor has usually left the catalogue.
    related = [one.number or "" for one in product.relations if one.type not in (SUCCESSOR, "predecessor")]
    facts = Facts(gtin, release, tuple(related), successors_of(product), own_kind or "article")
    return msgspec.json.encode(facts)


def successors_of(product: Product) -> tuple[str, ...]:
    return tuple([one.number or "" for one in product.relations if one.type == SUCCESSOR])
