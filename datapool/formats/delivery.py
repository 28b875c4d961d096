"""What a format gives the pipeline: a file cut into pieces, each of which can be read alone."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from datapool.formats.enclosures import Enclosures
from datapool.formats.parameters import Parameters
from datapool.formats.steps import Steps, finish, in_step
from datapool.records.entry import Entry, Flaw
from datapool.records.json_markup import JsonDialect
from datapool.records.markup import Dialect
from datapool.records.model import AnyRecord, Article, Kind, Product

ProvisionType = Literal["complete", "mutation"]
Removal = Literal["leave", "remove", "expire"]
type Sellers = dict[str | None, list[str]]
# A piece's entry, and its raw source.
type Parsed = tuple[Entry, bytes]

# How the pool's exports name their creator.
OWN_EXPORT = "datapool export"


class Piece(msgspec.Struct, gc=False, array_like=True):
    """Where one record lies. Under one `context`, equal digests promise equal entries. None promises nothing.

    Without a `kind` it holds an article and its product, under the article's number. With one it holds that
    record alone: a product's key is then `keys.product_key`, and its piece comes before its articles'.
    """

    key: str | None
    line: int
    offset: int
    length: int
    digest: bytes | None
    kind: Kind | None = None
    # How an article of its own names its product.
    product_key: str | None = None
    product_gtin: str | None = None
    # The name of that product's manufacturer, or of its own. A key with a GLN does not show it.
    manufacturer: str | None = None
    # Under a transfer plan: its key in the channel mappings, empty if it has none, and its record in MASTER.
    mapping: str | None = None
    record_id: int | None = None

    @property
    def mapping_key(self) -> str | None:
        return self.key if self.mapping is None else self.mapping


class ColumnChanges(msgspec.Struct):
    """If the file lacks columns that are in use: those, its new ones, and which may be which."""

    missing: list[str] = []
    new: list[str] = []
    likely_renames: dict[str, str] = {}


@dataclass(frozen=True)
class Matched:
    """A transfer plan finds its records in MASTER itself, since their numbers may change."""

    # The pool ids that the file speaks of, also those that it passes over.
    present: set[int]
    # The live records that have a key which another is to get, by that key.
    holders: dict[str, int]
    # What becomes of a record that the file lacks, given its product too. None if all stay.
    removal: Callable[[AnyRecord, Product | None], Removal] | None
    passed: int
    # Some rows are an article with its product, even if all of them are passed over.
    joined: bool
    columns: ColumnChanges


class DataFile(NamedTuple):
    name: str
    schema: Dialect | JsonDialect | None


@dataclass(frozen=True)
class Delivery:
    format: str
    type: ProvisionType
    kinds: frozenset[Kind]
    # The GLNs by which the header names the supplier, with their lines.
    supplier_glns: dict[str, int]
    pieces: Collection[Piece]
    # Safe to call in forked processes.
    reading: Callable[[Piece], Steps[Parsed]]
    # All that feeds every record from outside its piece, such as the header.
    context: bytes = b""
    # The standard that the file should follow, if that has an official schema.
    schema: Dialect | JsonDialect | None = None
    parameters: Parameters = field(default_factory=Parameters)
    # What could not be used outside the records.
    flaws: list[Flaw] = field(default_factory=list)
    # If there are several. Lines are then counted on through them, see `records.places`.
    data_files: list[DataFile] = field(default_factory=list)
    # The archive's other files. None for a bare file.
    enclosures: Enclosures | None = None
    # The file says that the whole range is withdrawn, so it needs no records.
    withdrawn: bool = False
    matched: Matched | None = None
    # By the pool, see `OWN_EXPORT`.
    exported: bool = False
    # Takes a record that a complete file lacks, and its product. If it could not, that is not missing.
    could_hold: Callable[[AnyRecord, Product | None], bool] | None = None
    # Completes an entry from its article and product in MASTER, before they are compared.
    complete: Callable[[Entry, Article | None, Product | None], None] | None = None

    def read(self, piece: Piece) -> Parsed:
        return finish(self.reading(piece))

    def read_all(self, pieces: Sequence[Piece]) -> list[Parsed]:
        """Pieces of one kind take the same steps. Products go first, since their articles may need them."""
        parsed: dict[int, Parsed] = {}
        for kind in ("product", "article", None):
            alike = [piece for piece in pieces if piece.kind == kind]
            parsed.update(zip(map(id, alike), in_step(list(map(self.reading, alike))), strict=True))
        return [parsed[id(piece)] for piece in pieces]

    @property
    def is_files_alone(self) -> bool:
        return not (self.pieces or self.withdrawn or self.matched)

    def kinds_of(self, piece: Piece) -> Collection[Kind]:
        return (piece.kind,) if piece.kind else self.kinds

    @cached_property
    def has_own_products(self) -> bool:
        """Whether products come and go by themselves, and not with their articles."""
        return not self.matched.joined if self.matched else all(piece.kind for piece in self.pieces)

    @cached_property
    def keys(self) -> set[str | None]:
        return {piece.key for piece in self.pieces}

    @cached_property
    def record_ids(self) -> set[int]:
        return {piece.record_id for piece in self.pieces if piece.record_id}

    @cached_property
    def product_keys(self) -> set[str]:
        return {piece.key for piece in self.pieces if piece.kind == "product" and piece.key}

    def sellers_of(self, keys: Iterable[str | None]) -> Sellers:
        """For those keys that are a product's, the numbers of the articles that name it."""
        sellers: Sellers = {key: [] for key in keys if key in self.product_keys}
        for piece in self.pieces if sellers else ():
            if piece.product_key in sellers and piece.key:
                sellers[piece.product_key].append(piece.key)
        return sellers
