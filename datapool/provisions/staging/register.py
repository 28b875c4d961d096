"""What depends on the file's order: new pool ids, and which article describes a shared product."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from psycopg import Connection

from datapool.formats.delivery import Piece
from datapool.formats.packing import pack, unpack_one
from datapool.phrases import say
from datapool.provisions.staging.namesakes import Namesakes
from datapool.records.keys import number_of
from datapool.validators.framework import Finding
from datapool.validators.identifiers import SHARED_PRODUCT


class Claim(msgspec.Struct, gc=False, array_like=True):
    """What an entry needs from the process that sees all entries in order."""

    # In its batch.
    position: int
    article_id: int | None
    needs_article: bool
    product_id: int | None
    needs_product: bool
    identity: str | None


class Place(msgspec.Struct, gc=False, array_like=True):
    article_id: int | None
    product_id: int | None
    describes: bool


class Register:
    """Gives out pool ids, and lets the first article of a product in the file describe it."""

    def __init__(self, connection: Connection[Any], held_products: dict[int, Piece], packs: bool) -> None:
        self._connection = connection
        self._keep: Callable[[Piece], Piece | bytes] = pack if packs else lambda piece: piece
        # A new product that came with an article is here only once another article shares it.
        self._describers: dict[int, Piece | bytes] = {**held_products}
        self.described = self._describers.keys()
        # Products whose skipped describer has made way for an earlier article.
        self.taken_over: set[int] = set()
        self._followers: list[tuple[Piece, int]] = []
        self._namesakes = Namesakes()
        # Ids only rise, so MASTER's are all below it.
        self._first_fresh = 0
        # Identities that were taken for new ones before a known product turned out to have them.
        self.late_identities: dict[str, int] = {}
        # Products of their own, by key.
        self.products: dict[str | None, int] = {}

    def describer(self, product_id: int) -> Piece | None:
        kept = self._describers.get(product_id)
        return unpack_one(kept) if isinstance(kept, bytes) else kept

    def place(self, batch: Iterable[Piece], claims: list[Claim]) -> list[Place]:
        wanted = sum(
            (one.needs_article and not one.article_id) + (one.needs_product and not one.product_id)
            for one in claims
        )
        pieces, fresh = list(batch), self._fresh_ids(wanted)
        return [self._place(pieces[claim.position], claim, fresh) for claim in claims]

    def _fresh_ids(self, expected: int) -> Iterator[int]:
        query = "SELECT array(SELECT nextval('pool_ids') FROM generate_series(1, %s))"
        while True:
            ids = self._connection.execute(query, [expected or 1], binary=True).fetchall()[0][0]
            self._first_fresh = self._first_fresh or ids[0]
            yield from ids

    def _place(self, piece: Piece, claim: Claim, fresh: Iterator[int]) -> Place:
        product_id, describes = None, False
        if piece.kind == "product":
            # Of two that are taken for one MASTER product, the second is a new one.
            taken = (describer := self.describer(claim.product_id or 0)) and describer.kind
            product_id = next(fresh) if taken or not claim.product_id else claim.product_id
            if piece.key:
                self._namesakes.add(piece.key, product_id, piece)
            describes = self.refer(piece, product_id)
        elif piece.kind == "article":
            product_id = self.products.get(piece.product_key)
        elif claim.needs_product:
            product_id, describes = self._product_with_article(piece, claim, fresh)
        article_id = claim.article_id or (next(fresh) if claim.needs_article else None)
        return Place(article_id, product_id, describes)

    def _product_with_article(self, piece: Piece, claim: Claim, fresh: Iterator[int]) -> tuple[int, bool]:
        """Its id, and whether this piece describes it."""
        namesake = self._namesakes.get(claim.identity) if claim.identity else None
        if claim.product_id:
            product_id, describes = claim.product_id, self.refer(piece, claim.product_id)
            was_new = namesake and 0 < self._first_fresh <= namesake.product_id and not namesake.piece.kind
            if claim.identity and was_new:
                self.late_identities.setdefault(claim.identity, product_id)
        elif namesake:
            self._describers.setdefault(namesake.product_id, self._keep(namesake.piece))
            product_id, describes = namesake.product_id, self.refer(piece, namesake.product_id)
        else:
            product_id, describes = next(fresh), True
        if describes and claim.identity and not namesake:
            self._namesakes.add(claim.identity, product_id, piece)
        return product_id, describes

    def refer(self, piece: Piece, product_id: int) -> bool:
        """Whether this piece describes the product. Skipped pieces refer first, wherever they lie."""
        if piece.kind == "product":
            self.products[piece.key] = product_id
        first = self.describer(product_id) if product_id in self._describers else None
        if not first:
            self._describers[product_id] = self._keep(piece)
            return True
        # A product of its own comes before all articles.
        earlier = (not piece.kind, piece.offset) < (not first.kind, first.offset)
        self._followers.append((first if earlier else piece, product_id))
        if earlier:
            self._describers[product_id] = self._keep(piece)
            self.taken_over.add(product_id)
        return earlier

    def findings(self) -> Iterator[Finding]:
        for piece, product_id in self._followers:
            first = self.describer(product_id) or piece
            message = say(
                "Article {first} has the same product and comes first, so its product data is used.",
                first=number_of(first.key),
            )
            yield SHARED_PRODUCT.finding(message, piece.key, line=piece.line)
