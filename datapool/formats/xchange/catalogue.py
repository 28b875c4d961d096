"""An xChange file as a delivery: cut once, and each record parsed only when it is asked for."""

import os
from bisect import bisect
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec.structs import replace
from xxhash import xxh3_128_digest

from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.formats.named_values import Node
from datapool.formats.nesting import is_deeper, too_deep
from datapool.formats.xchange.features import read_alone
from datapool.formats.xchange.header import read_header
from datapool.formats.xchange.item import ItemReader
from datapool.formats.xchange.outline import Outline
from datapool.formats.xchange.plain_features import PlainFeatures
from datapool.formats.xchange.product import ProductReader, Shared
from datapool.formats.xchange.runs import cut_ahead
from datapool.formats.xchange.scanner import Scanner, decode_exactly, without_nul
from datapool.records.documents import to_json
from datapool.records.entry import Entry
from datapool.records.json_markup import JsonDialect, JsonMarkup
from datapool.records.keys import number_of
from datapool.records.model import Kind
from datapool.settings import Settings

_BOTH: frozenset[Kind] = frozenset({"product", "article"})
# The root, Supplier, one supplier, and Product.
_LEVELS_ABOVE_PRODUCT = 4


class _Read(NamedTuple):
    """A product, as its articles need it."""

    offset: int
    source: bytes
    shared: Shared


class Catalogue:
    def __init__(self, path: Path, file: BinaryIO, settings: Settings) -> None:
        self._descriptor, self._max_depth = file.fileno(), settings.max_nesting_depth
        self._scanner = Scanner(file, settings)
        self._outline = Outline(self._scanner, cut_ahead(path, settings), settings)
        self._product_pieces = [piece for piece in self._outline.cut.pieces if piece.kind == "product"]
        # The product that was read last, since its articles usually follow.
        self._last: _Read | None = None

    def as_delivery(self, overruled: ProvisionType | None) -> Delivery:
        outline = self._outline
        header = read_header(outline.top, outline.lines, overruled)
        self._dialect = JsonDialect(f"ETIM xChange {header.version}", outline.top, outline.lines)
        self._products, self._items = ProductReader(header), ItemReader(header)
        self._plain_features = PlainFeatures(partial(read_alone, header))
        # Each night's export may have a new start, which concerns only the prices without their own.
        dated = xxh3_128_digest(to_json([header, self._max_depth]))
        usual = xxh3_128_digest(to_json([replace(header, valid_from=None), self._max_depth]))
        pieces, undated = outline.cut.pieces, outline.cut.undated
        for piece in pieces:
            context = dated if piece.offset in undated else usual
            piece.digest = xxh3_128_digest(context + (piece.digest or b""))
        return Delivery(
            format=self._dialect.standard,
            type=header.type,
            kinds=_BOTH if len(pieces) > len(self._product_pieces) else _BOTH - {"article"},
            supplier_glns=outline.supplier_glns,
            pieces=pieces,
            read=self._read,
            schema=self._dialect,
            exported=header.exported,
        )

    def _read(self, piece: Piece) -> tuple[Entry, bytes]:
        if piece.kind == "product":
            entry, (_, source, _) = self._read_product(piece)
        else:
            product = self._product_of(piece)
            source = product.source[(start := piece.offset - product.offset) : start + piece.length]
            entry = self._items.read(decode_exactly(source), source, piece.line, product.shared)
        if entry.intent != "delete":
            entry.markup = JsonMarkup(self._dialect, piece.kind or "article", source)
        return entry, source

    def _read_product(self, piece: Piece) -> tuple[Entry, _Read]:
        source = without_nul(os.pread(self._descriptor, piece.length, piece.offset))
        rest, cut_out = self._plain_features.cut_out(source)
        entry, shared = self._products.read(self._parse(rest, piece.line), source, piece.line, cut_out)
        if cut_out:  # A list lay where the reader does not look for features.
            entry, shared = self._products.read(self._parse(source, piece.line), source, piece.line, {})
        entry.key, self._last = number_of(piece.key), _Read(piece.offset, source, shared)
        return entry, self._last

    def _parse(self, source: bytes, line: int) -> Node:
        node: Node = self._scanner.parse(source, line, decode_exactly)
        levels = self._max_depth - _LEVELS_ABOVE_PRODUCT
        # Counting is far quicker than walking.
        if source.count(b"{") + source.count(b"[") > levels and is_deeper(node, levels):
            raise too_deep(line, self._max_depth)
        return node

    def _product_of(self, article: Piece) -> _Read:
        if self._last and 0 < article.offset - self._last.offset < len(self._last.source):
            return self._last
        products = self._product_pieces
        return self._read_product(products[bisect(products, article.offset, key=attrgetter("offset")) - 1])[1]
