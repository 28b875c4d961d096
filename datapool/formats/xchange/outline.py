"""One pass over a catalogue: its records become pieces, and the rest is kept as its top."""

from typing import Any, TypeAlias

import msgspec
from msgspec import Raw
from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Piece
from datapool.formats.named_values import Node, text_of
from datapool.formats.xchange.scanner import Scanner, Span, decode_exactly, parse
from datapool.phrases import say
from datapool.records import values
from datapool.records.json_markup import JsonPath
from datapool.records.keys import product_key

MAX_TOP_MEMBERS = 100_000

# A section of the wrong shape is for the record's reader to refuse.
_Single: TypeAlias = str | float | bool | None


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


class Outline:
    def __init__(self, scanner: Scanner, max_top_bytes: int) -> None:
        self.top: Node = {}
        self.lines: dict[JsonPath, int] = {}
        self.supplier_glns: dict[str, int] = {}
        self.products: list[Piece] = []
        # Each product, followed by its articles.
        self.pieces: list[Piece] = []
        # The offsets of the articles with a price that starts when the catalogue does.
        self.undated: set[int] = set()
        self._scanner, self._room = scanner, max_top_bytes
        for name in scanner.members(say("The catalogue")):
            self._note((name,))
            if name == "Supplier":
                self.top[name] = [self._supplier(place) for place, _ in enumerate(scanner.elements(name))]
            else:
                self.top[name] = self._value()
        scanner.end()

    def _supplier(self, place: int) -> Node:
        supplier: Node = {}
        self._note(("Supplier", place))
        for name in self._scanner.members(say("A supplier")):
            self._note(("Supplier", place, name))
            if name == "Product":
                supplier[name] = []
                for span, product in self._scanner.records(name, _glimpse_product):
                    self._add(span, product)
            else:
                supplier[name] = self._value()
        if gln := _code(supplier.get("SupplierIdGln")):
            self.supplier_glns.setdefault(gln, self.lines["Supplier", place, "SupplierIdGln"])
        return supplier

    def _note(self, path: JsonPath) -> None:
        line = self._scanner.line
        if path in self.lines:
            raise UnreadableFile(
                say("{path} on line {line} comes twice. Keep one.", path=str(path[-1])[:80], line=line), line
            )
        self.lines[path] = line
        self._room -= len(str(path[-1]))
        if len(self.lines) > MAX_TOP_MEMBERS or self._room < 0:
            raise UnreadableFile(
                say(
                    "By line {line}, more lies outside the products than one record may hold. Check that "
                    "the products are in Supplier and Product.",
                    line=line,
                ),
                line,
            )

    def _value(self) -> Any:
        source, _, line = self._scanner.span()
        self._room -= len(source)
        return parse(source, line, decode_exactly)

    def _add(self, span: Span, product: _Product) -> None:
        source, offset, line = span
        named = product.product_identification
        if not isinstance(named, _ProductIdentification):
            named = _ProductIdentification()
        maker = _code(named.manufacturer_name)
        key = product_key(_code(named.manufacturer_id_gln), maker, _code(named.manufacturer_product_number))
        digest = xxh3_128_digest(source)
        self.products.append(
            piece := Piece(key, line, offset, len(source), digest, "product", manufacturer=maker)
        )
        self.pieces.append(piece)
        items, end = [], len(source)
        # From the back, where the items usually are.
        for raw in reversed(product.trade_item or ()):
            end = source.rfind(item := bytes(raw), 0, end)
            items.append((item, end))
        counted = 0 if b"\n" in source else None
        for item, start in reversed(items):
            if counted is not None:
                line, counted = line + source.count(b"\n", counted, start), start
            # An article takes texts from its product, so all of the product is in its digest.
            self._add_item(
                Piece(None, line, offset + start, len(item), b"%b%d" % (digest, start), "article", key), item
            )

    def _add_item(self, piece: Piece, source: bytes) -> None:
        item = parse(source, piece.line, _glimpse_item)
        if isinstance(item.item_identification, _ItemIdentification):
            piece.key = _code(item.item_identification.supplier_item_number)
        for pricing in item.pricing if isinstance(item.pricing, list) else [item.pricing]:
            if isinstance(pricing, _Pricing) and not pricing.price_validity_date:
                self.undated.add(piece.offset)
        self.pieces.append(piece)


def _code(given: Any) -> str | None:
    if type(given) is str:
        return values.code(given)
    return None if given is None or isinstance(given, list | dict) else values.code(text_of(given))
