"""A product's bytes become its piece and those of its articles, from a glimpse of what names them."""

from typing import Any

import msgspec
from msgspec import Raw
from xxhash import xxh3_128_digest

from datapool.formats.delivery import Piece
from datapool.formats.named_values import text_of
from datapool.formats.xchange.scanner import NEW_LINE, Scanner
from datapool.records import values
from datapool.records.keys import key_by_article, product_key

# A section of the wrong shape is for the record's reader to refuse.
type _Single = str | float | bool | None


class _Glimpse(msgspec.Struct, rename="pascal", gc=False):
    """The few members that say which record this is. msgspec passes over the others."""


class _ProductIdentification(_Glimpse):
    manufacturer_id_gln: Any = None
    manufacturer_name: Any = None
    manufacturer_product_number: Any = None


class _Product(_Glimpse):
    product_identification: _ProductIdentification | list[Raw] | _Single = None
    trade_item: list[Raw] | None = None


class _ItemIdentification(_Glimpse):
    supplier_item_number: Any = None


class _Pricing(_Glimpse):
    price_validity_date: Any = None


class _Item(_Glimpse):
    item_identification: _ItemIdentification | list[Raw] | _Single = None
    pricing: list[_Pricing | list[Raw] | _Single] | _Pricing | _Single = None


_glimpse_product = msgspec.json.Decoder(_Product, float_hook=str).decode
_glimpse_item = msgspec.json.Decoder(_Item, float_hook=str).decode
_UNNAMED = _ProductIdentification()
# Room for the brackets and white space that follow an item.
_CLOSING_BYTES = 100


class Cut(msgspec.Struct):
    # Each product, followed by its articles.
    pieces: list[Piece] = []
    # The offsets of the articles with a price that starts when the catalogue does.
    undated: set[int] = set()

    def take(self, scanner: Scanner, stop: int) -> None:
        """The next product, and some of those that follow it before that offset."""
        for source, offset, line, product in scanner.records(_glimpse_product, stop):
            named = product.product_identification
            if type(named) is not _ProductIdentification:
                named = _UNNAMED
            maker, number = code_of(named.manufacturer_name), code_of(named.manufacturer_product_number)
            key = product_key(code_of(named.manufacturer_id_gln), maker, number)
            piece = Piece(
                key, line, offset, len(source), xxh3_128_digest(source), "product", None, None, maker
            )
            self.pieces.append(piece)
            if product.trade_item:
                self._add_articles(scanner, piece, source, product.trade_item)

    def _add_articles(self, scanner: Scanner, product: Piece, source: bytes, items: list[Raw]) -> None:
        line, counted, has_lines = product.line, 0, NEW_LINE in source
        for item, start in _located(source, items):
            if has_lines:
                line, counted = line + source.count(b"\n", counted, start), start
            glimpse, offset = scanner.parse(item, line, _glimpse_item), product.offset + start
            named = glimpse.item_identification
            number = code_of(named.supplier_item_number) if type(named) is _ItemIdentification else None
            if number and not product.key:
                product.key = key_by_article(number)
            # An article takes texts from its product, so all of the product is in its digest.
            digest = b"%b%d" % (product.digest or b"", start)
            self.pieces.append(Piece(number, line, offset, len(item), digest, "article", product.key))
            for pricing in glimpse.pricing if type(glimpse.pricing) is list else [glimpse.pricing]:
                if type(pricing) is _Pricing and not pricing.price_validity_date:
                    self.undated.add(offset)


def _located(source: bytes, items: list[Raw]) -> list[tuple[bytes, int]]:
    """Each with its start. They are sought from the back, where they usually are."""
    end, located = len(source), []
    for raw in items[::-1]:
        # It mostly ends at the last brace but one, and looking there is quicker than searching.
        start = source.rfind(b"}", max(end - _CLOSING_BYTES, 0), end - 1) + 1 - len(item := bytes(raw))
        end = start if start > 0 and source.startswith(item, start) else source.rfind(item, 0, end)
        located.append((item, end))
    return located[::-1]


def code_of(given: Any) -> str | None:
    if type(given) is str:
        return values.code(given.replace("\0", " "))
    return None if given is None or isinstance(given, list | dict) else values.code(text_of(given))
