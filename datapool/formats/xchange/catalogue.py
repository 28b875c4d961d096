"""An xChange file as a delivery: cut once, and each record parsed only when it is asked for."""

import os
from bisect import bisect
from operator import attrgetter
from typing import BinaryIO

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.formats.xchange.header import read_header
from datapool.formats.xchange.item import ItemReader
from datapool.formats.xchange.outline import Outline
from datapool.formats.xchange.product import ProductReader, Shared
from datapool.formats.xchange.scanner import Scanner, without_nul
from datapool.records.documents import to_json
from datapool.records.entry import Entry
from datapool.records.json_markup import JsonDialect, JsonMarkup
from datapool.records.model import Kind

_BOTH: frozenset[Kind] = frozenset({"product", "article"})


class Catalogue:
    def __init__(self, file: BinaryIO, max_record_bytes: int) -> None:
        self._descriptor = file.fileno()
        self._outline = Outline(Scanner(file, max_record_bytes), max_record_bytes)
        # The product that was read last, since its articles usually follow.
        self._last: tuple[Piece, Shared] | None = None

    def as_delivery(self, overruled: ProvisionType | None) -> Delivery:
        outline = self._outline
        header = read_header(outline.top, outline.lines, overruled)
        self._dialect = JsonDialect(f"ETIM xChange {header.version}", outline.top, outline.lines)
        self._products, self._items = ProductReader(header), ItemReader(header)
        # Each night's export may have a new start, which concerns only the prices without their own.
        dated = xxh3_128_digest(to_json(header))
        terms = [header.version, header.type, header.deletes, header.languages, header.currency]
        usual = xxh3_128_digest(to_json([*terms, header.territories, header.valid_to, header.exported]))
        for piece in outline.pieces:
            context = dated if piece.offset in outline.undated else usual
            piece.digest = xxh3_128_digest(context + (piece.digest or b""))
        return Delivery(
            format=self._dialect.standard,
            type=header.type,
            kinds=_BOTH if len(outline.pieces) > len(outline.products) else _BOTH - {"article"},
            supplier_glns=outline.supplier_glns,
            pieces=outline.pieces,
            read=self._read,
            schema=self._dialect,
            exported=header.exported,
        )

    def _read(self, piece: Piece) -> tuple[Entry, bytes]:
        source = without_nul(os.pread(self._descriptor, piece.length, piece.offset))
        if piece.kind == "product":
            entry, shared = self._products.read(source, piece.line)
            self._last = piece, shared
        else:
            entry = self._items.read(source, piece.line, self._shared_with(piece))
        if entry.intent != "delete":
            entry.markup = JsonMarkup(self._dialect, piece.kind or "article", source)
        return entry, source

    def _shared_with(self, article: Piece) -> Shared:
        if not self._last or not 0 < article.offset - self._last[0].offset < self._last[0].length:
            products = self._outline.products
            self._read(products[bisect(products, article.offset, key=attrgetter("offset")) - 1])
        assert self._last
        return self._last[1]
