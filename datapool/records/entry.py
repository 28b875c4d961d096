"""What every reader yields: partial records, and what it could not read."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from datapool.phrases import Phrase
from datapool.records.json_markup import JsonMarkup
from datapool.records.markup import Markup
from datapool.records.model import Article, Language, Product, Texts

FlawKind = Literal[
    "price", "amount", "value", "structure", "plan", "key",
    # Outside the records.
    "parameter", "unread", "mixed", "column", "unused", "schema",
]  # fmt: skip


class Partial[R: (Product, Article)](msgspec.Struct, gc=False):
    """A record as far as one file speaks of it.

    A part is a field (`brand`, `texts`) or one key of a field (`texts.nl`). Covered parts replace
    MASTER's, also when they are absent here. In a keyed field, the delivered keys always count.
    If types of price are covered (`prices.nrp`), those of other types stay.
    """

    record: R
    covered: frozenset[str]
    # Parts with a value that had to be dropped: MASTER's stays, if it has one.
    held: frozenset[str] = frozenset()

    def hold(self, part: str) -> None:
        self.held |= {part}


class Flaw(msgspec.Struct, gc=False):
    """Something in the source that a reader could not use. Checks turn flaws into findings."""

    kind: FlawKind
    field: str
    value: str
    problem: Phrase
    line: int


class Entry(msgspec.Struct, gc=False):
    """One record of a file. `amend` cannot create a record, and `skip` leaves MASTER's as it is."""

    # The number that findings show: the article's, or the manufacturer's for a product of its own.
    key: str | None
    line: int
    intent: Literal["store", "amend", "delete", "skip"] = "store"
    article: Partial[Article] | None = None
    product: Partial[Product] | None = None
    flaws: list[Flaw] = []
    # For findings: an identifier's spelling and line in the file, by its canonical value.
    spellings: dict[str, tuple[str, int]] = {}
    markup: Markup | JsonMarkup | None = None
    # The article names a product only to be linked to it, so keeping its present one is worth a finding.
    relinks: bool = False
    # The next run must read it again, even if its source is the same.
    volatile: bool = False

    @property
    def partials(self) -> list[Partial[Article] | Partial[Product]]:
        return [partial for partial in (self.article, self.product) if partial]

    @property
    def texts(self) -> Iterable[tuple[Language, Texts]]:
        """Those that article and product share come once."""
        own = self.article.record.texts if self.article else {}
        if not self.product or (other := self.product.record.texts) is own:
            return own.items()
        return [*own.items(), *(pair for pair in other.items() if pair[1] != own.get(pair[0]))]
