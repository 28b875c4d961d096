"""A delivery without the parts that parameters.xml says to skip. MASTER keeps those as they are."""

import re
from dataclasses import replace
from typing import Any

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery, Parsed, Piece
from datapool.formats.parameters import Parameters
from datapool.formats.steps import Steps
from datapool.phrases import say
from datapool.records.entry import Entry, Partial
from datapool.records.model import Article, Product

_ARTICLE_ONLY = frozenset(Article.__struct_fields__).difference(Product.__struct_fields__)
_PRODUCT_ONLY = frozenset(Product.__struct_fields__).difference(Article.__struct_fields__)
# In the source's names for what a reader keeps of a part under `extra`.
_EXTRA_MARKS = {"prices": re.compile("PRIC|PRIJS", re.I), "media": re.compile("MIME|ATTACHMENT", re.I)}


def without_skipped(delivery: Delivery) -> Delivery:
    skips = delivery.parameters
    switches = (skips.skip_products, skips.skip_articles, skips.skip_prices, skips.skip_media)
    if not any(switches):
        return delivery
    kinds = delivery.kinds - {
        "product" if skips.skip_products else None,
        "article" if skips.skip_articles else None,
    }
    # A piece with no source of its own only puts a product in a category.
    pieces = [piece for piece in delivery.pieces if piece.length or "product" in kinds]
    pieces = [piece for piece in pieces if not piece.kind or piece.kind in kinds]
    enclosures = None if skips.skip_media or skips.skip_products else delivery.enclosures
    if not kinds or not (
        pieces or delivery.withdrawn or delivery.matched or (delivery.is_files_alone and enclosures)
    ):
        raise UnreadableFile(
            say("parameters.xml skips all that the catalogue holds. Take out a SkipLoad element.")
        )

    def reading(piece: Piece) -> Steps[Parsed]:
        entry, source = yield from delivery.reading(piece)
        _take_out(entry, skips)
        return entry, source

    context = bytes(switches) + delivery.context
    return replace(
        delivery, kinds=kinds, pieces=pieces, reading=reading, context=context, enclosures=enclosures
    )


def _take_out(entry: Entry, skips: Parameters) -> None:
    """What is not loaded gives no findings either."""
    gone: set[str] = set()
    if skips.skip_articles:
        entry.article = None
        gone |= _ARTICLE_ONLY
        own = entry.product and entry.product.record.gtin
        entry.spellings = {gtin: spelt for gtin, spelt in entry.spellings.items() if gtin == own}
    if skips.skip_products:
        entry.product = None
        gone |= _PRODUCT_ONLY
    if skips.skip_prices:
        _uncover(entry, entry.article, "prices")
        gone.add("prices")
        if entry.article:
            entry.article.hold("ordering.price_quantity")
    if skips.skip_media or skips.skip_products:
        _uncover(entry, entry.product, "media")
        gone.add("media")
    entry.flaws = [flaw for flaw in entry.flaws if flaw.field.partition(".")[0] not in gone]


def _uncover(entry: Entry, owner: Partial[Any] | None, field: str) -> None:
    if owner:
        setattr(owner.record, field, [])
        owner.covered -= {field}
    for partial in entry.partials:
        for path in [path for path in partial.record.extra if _EXTRA_MARKS[field].search(path)]:
            del partial.record.extra[path]
            partial.hold(f"extra.{path}")
