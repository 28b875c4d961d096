"""What a format gives the pipeline: a file cut into pieces, each of which can be read alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import msgspec

from datapool.formats.parameters import Parameters
from datapool.records.entry import Entry, Flaw
from datapool.records.markup import Dialect
from datapool.records.model import Kind

ProvisionType: TypeAlias = Literal["complete", "mutation"]


class Piece(msgspec.Struct, gc=False):
    """Where one record lies. Equal digests promise equal entries; None promises nothing."""

    key: str | None
    line: int
    offset: int
    length: int
    digest: bytes | None


@dataclass(frozen=True)
class Delivery:
    format: str
    type: ProvisionType
    kinds: frozenset[Kind]
    # The GLNs by which the header names the supplier, with their lines.
    supplier_glns: dict[str, int]
    pieces: list[Piece]
    # A piece's entry and its raw source. Safe to call in forked processes.
    read: Callable[[Piece], tuple[Entry, bytes]]
    # The standard that the file should follow, if that has an official schema.
    schema: Dialect | None = None
    parameters: Parameters = field(default_factory=Parameters)
    # What could not be used outside the records.
    flaws: list[Flaw] = field(default_factory=list)
