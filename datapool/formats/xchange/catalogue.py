"""An xChange file as a delivery: cut once, and each record parsed only when it is asked for."""

import os
from array import array
from bisect import bisect
from collections import OrderedDict
from contextlib import closing
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from datapool.formats.delivery import Delivery, Parsed, Piece, ProvisionType
from datapool.formats.named_values import Node
from datapool.formats.nesting import is_deeper, too_deep
from datapool.formats.steps import Steps, finish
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
# More than a batch holds.
_RECENT_BYTES = 4 * 1024**2


class Catalogue:
    def __init__(self, path: Path, file: BinaryIO, settings: Settings) -> None:
        self._descriptor, self._max_depth = file.fileno(), settings.max_nesting_depth
        self._scanner = Scanner(file, settings)
        with closing(cut_ahead(path, settings)) as runs:
            self._outline = Outline(self._scanner, runs, settings)
        self._product_pieces = [piece for piece in self._outline.cut.pieces if piece.kind == "product"]
        # A forked process that searched the pieces themselves would come to hold a copy of each.
        self._product_offsets = array("q", map(attrgetter("offset"), self._product_pieces))
        # The products that were read last, with their sizes, since their articles usually follow.
        self._recent: OrderedDict[int, tuple[Shared, int]] = OrderedDict()
        self._recent_bytes = 0

    def as_delivery(self, overruled: ProvisionType | None) -> Delivery:
        outline = self._outline
        header = read_header(outline.top, outline.lines, overruled)
        self._dialect = JsonDialect(f"ETIM xChange {header.version}", outline.top, outline.lines)
        self._products, self._items = ProductReader(header), ItemReader(header)
        self._plain_features = PlainFeatures(partial(read_alone, header))
        # Each night's export may have a new start, which concerns only the prices without their own.
        pieces, undated, start = outline.cut.pieces, outline.cut.undated, to_json(header.valid_from)
        for piece in pieces if undated else ():
            if piece.offset in undated:
                piece.digest = start + (piece.digest or b"")
        return Delivery(
            format=self._dialect.standard,
            type=header.type,
            kinds=_BOTH if len(pieces) > len(self._product_pieces) else _BOTH - {"article"},
            supplier_glns=outline.supplier_glns,
            pieces=pieces,
            reading=self._read,
            context=to_json([replace(header, valid_from=None), self._max_depth]),
            schema=self._dialect,
            exported=header.exported,
        )

    def _read(self, piece: Piece) -> Steps[Parsed]:
        source = without_nul(os.pread(self._descriptor, piece.length, piece.offset))
        if piece.kind == "product":
            entry = yield from self._read_product(piece, source)
        else:
            product = self._product_of(piece)
            entry = yield from self._items.read(decode_exactly(source), source, piece.line, product)
        if entry.intent != "delete":
            entry.markup = JsonMarkup(self._dialect, piece.kind or "article", source)
        return entry, source

    def _read_product(self, piece: Piece, source: bytes) -> Steps[Entry]:
        rest, cut_out = self._plain_features.cut_out(source)
        yield
        read, line = self._products.read, piece.line
        entry, shared = yield from read(self._parse(rest, line), source, line, cut_out)
        if cut_out:  # A list lay where the reader does not look for features.
            entry, shared = yield from read(self._parse(source, line), source, line, {})
        entry.key = number_of(piece.key)
        if piece.offset not in self._recent:
            while self._recent_bytes > _RECENT_BYTES:
                self._recent_bytes -= self._recent.popitem(last=False)[1][1]
            self._recent[piece.offset] = shared, piece.length
            self._recent_bytes += piece.length
        return entry

    def _parse(self, source: bytes, line: int) -> Node:
        if is_deeper(source, self._max_depth - _LEVELS_ABOVE_PRODUCT):
            raise too_deep(line, self._max_depth)
        node: Node = self._scanner.parse(source, line, decode_exactly)
        return node

    def _product_of(self, article: Piece) -> Shared:
        place = bisect(self._product_offsets, article.offset) - 1
        if (offset := self._product_offsets[place]) not in self._recent:
            finish(self._read(self._product_pieces[place]))
        return self._recent[offset][0]
