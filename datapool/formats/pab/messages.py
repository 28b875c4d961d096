"""The files of the two messages as one delivery. A piece is a row, and the rows that join it."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.delivery import DataFile, Delivery, Parsed, Piece, ProvisionType
from datapool.formats.pab import layouts
from datapool.formats.pab.articles import read_article
from datapool.formats.pab.joined import Joined, index_of
from datapool.formats.pab.layouts import ARTICLES, FEATURES, PRICES, PRODUCTS, Layout, text_of
from datapool.formats.pab.products import ProductReader
from datapool.formats.pab.rows import DELETE
from datapool.formats.pab.table import Table
from datapool.formats.steps import one_step
from datapool.parallel import meanwhile
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Entry, Flaw
from datapool.records.keys import maker_of, number_of, product_key
from datapool.records.model import Kind
from datapool.settings import Settings

WITHDRAWN = "3"
_TYPES: dict[str, ProvisionType] = {"2": "complete", WITHDRAWN: "complete", "4": "mutation", "5": "complete"}
# Each message's header, and its rows.
_MESSAGES: dict[Kind, tuple[Layout, Layout]] = {
    "product": (layouts.PRODUCT_HEADER, PRODUCTS),
    "article": (layouts.ARTICLE_HEADER, ARTICLES),
}
# The columns by which rows join.
_PRODUCT = PRODUCTS.span("Productcode fabrikant", "GLN fabrikant")
_ARTICLE = ARTICLES.span("Artikelcode leverancier", "GLN leverancier")
_JOINS = {
    FEATURES: FEATURES.span("Productcode fabrikant", "GLN fabrikant"),
    PRICES: PRICES.span("Artikelcode leverancier", "GLN leverancier"),
}
# Offsets put the pieces in order, so articles have a stretch of their own.
_ARTICLES_FROM = 1 << 44
# From this size on, a file of joined rows is worth a process of its own.
LARGE_BYTES = 4 * 1024**2


class _Owners(NamedTuple):
    pieces: list[Piece]
    # What the rows that join each one call it.
    names: list[bytes]


def _came_alone(came: Layout, missing: Layout) -> UnreadableFile:
    return UnreadableFile(
        say(
            "{name} came, but {other_name} is missing or empty. Send both or neither.",
            name=came.name,
            other_name=missing.name,
        )
    )


def _party(names: dict[str | None, str | None], cell: bytes) -> tuple[str, str | None]:
    """Its GLN and its name."""
    gln = text_of(cell).strip()
    return gln, names.get(gln)


class Messages:
    def __init__(self, tables: list[Table], unread: list[str], settings: Settings) -> None:
        self._tables, self._settings = {table.layout: table for table in tables}, settings
        problem = say("is not read, since the pool does not know its columns")
        self._flaws = [
            Flaw("unread", "", name, say("{name} {problem}", name=name, problem=problem), 0)
            for name in unread
        ]
        # PAB 1 shows in the articles, and would otherwise fail on some other file.
        next(self._rows(ARTICLES), None)
        parties = (layouts.PARTIES.read(row) for row, _, _ in self._rows(layouts.PARTIES))
        self._names = {party.get("GLN"): values.code(party.get("name", "")) for party in parties}
        self._party = lru_cache(maxsize=4096)(partial(_party, self._names))
        self._joined: dict[Layout, Joined] = {}
        self._supplier_glns: dict[str, int] = {}
        self._glns_in_rows: dict[str, int] = {}
        self._products: dict[str | None, Piece] = {}
        self._product_reader = ProductReader(self._names)

    def as_delivery(self, overruled: ProvisionType | None) -> Delivery:
        codes = {
            kind: self._mutation_code(header, rows, overruled)
            for kind, (header, rows) in _MESSAGES.items()
            if header in self._tables or next(self._rows(rows), None)
        }
        self._withdrawn = {kind for kind, code in codes.items() if code == WITHDRAWN}
        provision_type = overruled or self._type_of(codes)
        if self._withdrawn and provision_type == "mutation" and "4" in codes.values():
            name = _MESSAGES[min(self._withdrawn)][0].name
            raise UnreadableFile(
                say("{file} withdraws the whole range. Send it in an upload of its own.", file=name)
            )
        products, articles = self._cut()
        for kind, pieces in (("product", products), ("article", articles)):
            if (
                kind in codes
                and not pieces
                and _TYPES.get(codes[kind]) == "complete"
                and kind not in self._withdrawn
            ):
                raise _came_alone(*_MESSAGES[kind])
        for joined, owner in ((PRICES, ARTICLES), (FEATURES, PRODUCTS)):
            if joined in self._joined and not (products or articles or self._withdrawn):
                raise _came_alone(joined, owner)
        return Delivery(
            format="PAB 2.0",
            type=provision_type,
            # Without rows, a message says nothing of its kind unless it withdraws it.
            kinds=frozenset(
                self._withdrawn | {some[0].kind or "product" for some in (products, articles) if some}
            ),
            supplier_glns=self._glns_in_rows | self._supplier_glns,
            pieces=products + articles,
            reading=one_step(self._read),
            flaws=self._flaws + self._mixed(codes, provision_type),
            withdrawn=bool(self._withdrawn) and provision_type == "complete",
            data_files=[DataFile(table.name, None) for table in self._tables.values()],
        )

    def _rows(self, layout: Layout) -> Iterator[tuple[bytes, int, int]]:
        return self._tables[layout].rows() if layout in self._tables else iter(())

    def _mutation_code(self, layout: Layout, rows: Layout, overruled: ProvisionType | None) -> str:
        row, _, line = next(self._rows(layout), (b"", 0, 0))
        header = layout.read(row)
        if gln := values.code(header.get("GLN leverancier", "")):
            self._supplier_glns[gln] = line
        if (code := header.get("Mutatiecode", "")) not in _TYPES and not overruled:
            lack = say("has no mutation code 2, 3, 4 or 5") if row else say("is missing or empty")
            raise UnreadableFile(
                say(
                    "{name} {lack}, so nothing says whether {other_name} is complete. Send the header too, "
                    "or choose the type when you upload.",
                    name=layout.name,
                    lack=lack,
                    other_name=rows.name,
                )
            )
        return code

    def _type_of(self, codes: dict[Kind, str]) -> ProvisionType:
        return "complete" if all(_TYPES[code] == "complete" for code in codes.values()) else "mutation"

    def _mixed(self, codes: dict[Kind, str], provision_type: ProvisionType) -> list[Flaw]:
        whole = [kind for kind, code in codes.items() if _TYPES.get(code) == "complete"]
        if provision_type == "complete" or not 0 < len(whole) < len(codes):
            return []
        name = _MESSAGES[whole[0]][1].name
        problem = say(
            "{name} is complete and the other message is not, so both are taken as a mutation", name=name
        )
        return [Flaw("mixed", "", name, problem, 0)]

    def _cut(self) -> tuple[list[Piece], list[Piece]]:
        """The products and the articles. Another core finds the rows that join them."""
        joining = [table for table in self._tables.values() if table.layout in _JOINS]

        def index() -> list[bytes]:
            return [index_of(one, _JOINS[one.layout], self._settings.max_record_bytes) for one in joining]

        is_large = self._settings.cores > 1 and any(table.size >= LARGE_BYTES for table in joining)
        with meanwhile(index) if is_large else nullcontext(index) as indexes:
            products, articles = self._product_pieces(), self._article_pieces()
            for table, found in zip(joining, indexes(), strict=True):
                if (joined := Joined(table, found)).names:
                    self._joined[table.layout] = joined
        self._join(FEATURES, products, PRODUCTS)
        self._join(PRICES, articles, ARTICLES)
        return products.pieces, articles.pieces

    def _product_pieces(self) -> _Owners:
        gln, number = PRODUCTS.columns["GLN fabrikant"], PRODUCTS.columns["Productcode fabrikant"]
        withdrawn, pieces, names = b"%d" % ("product" in self._withdrawn), [], []
        for row, offset, line in self._rows(PRODUCTS):
            maker, name = self._party(row[gln])
            key = product_key(maker, name, values.code(text_of(row[number]).strip()))
            digest = xxh3_128_digest(b"%b%b\n%b" % (withdrawn, (name or "").encode(), row))
            pieces.append(Piece(key, line, offset, len(row), digest, "product", None, None, name))
            names.append(row[_PRODUCT])
        self._products = {piece.key: piece for piece in reversed(pieces) if piece.key}
        return _Owners(pieces, names)

    def _article_pieces(self) -> _Owners:
        columns = ("Artikelcode leverancier", "GLN fabrikant", "Productcode fabrikant", "GTIN product")
        number, gln, part, gtin = (ARTICLES.columns[name] for name in columns)
        described, supplier = ARTICLES.columns["Artikelomschrijving"], ARTICLES.columns["GLN leverancier"]
        header = b"%d%a" % ("article" in self._withdrawn, list(self._supplier_glns))
        senders, pieces, names = dict[str, int](), [], []
        for row, offset, line in self._rows(ARTICLES):
            text = text_of(row)
            senders.setdefault(text[supplier], line)
            maker, name = self._party(row[gln])
            key = product_key(maker, name, values.code(text[part].strip()))
            product_gtin = values.gtin(text[gtin].strip())
            if product_gtin and key not in self._products:
                key = self._keys_by_gtin.get(product_gtin) or key
            borrowed = b"" if text[described].strip() else self._description_of(key).encode()
            digest = xxh3_128_digest(b"%b%b\0%b" % (header, borrowed, row))
            own, start = values.code(text[number].strip()), _ARTICLES_FROM + offset
            pieces.append(Piece(own, line, start, len(row), digest, "article", key, product_gtin, name))
            names.append(row[_ARTICLE])
        self._glns_in_rows = {one: line for one, line in senders.items() if maker_of(one, None)}
        return _Owners(pieces, names)

    @cached_property
    def _keys_by_gtin(self) -> dict[str | None, str | None]:
        """Of several products with one GTIN, the first."""
        found: dict[str | None, str | None] = {}
        for piece in sorted(self._products.values(), key=attrgetter("offset")):
            found.setdefault(values.gtin(self._cell(piece, "GTIN product")), piece.key)
        return found

    def _description_of(self, key: str | None) -> str:
        piece = self._products.get(key)
        return self._cell(piece, "Productomschrijving") if piece else ""

    def _cell(self, product: Piece, column: str) -> str:
        return text_of(self._tables[PRODUCTS].read(product.offset, product.length)[PRODUCTS.columns[column]])

    def _join(self, layout: Layout, owners: _Owners, owner: Layout) -> None:
        """Takes the joined rows into the digests of their records, and reports those that have none."""
        if not (joined := self._joined.get(layout)):
            return
        for piece, name in zip(*owners, strict=True):
            if digest := joined.digest(name):
                piece.digest = xxh3_128_digest(digest + (piece.digest or b""))
        if strays := joined.names - owners.names:
            first, name = min((joined.first_line(name), name) for name in strays)
            problem = say(
                "Rows of records that are not in {name} are not read. Such records: {count}",
                name=owner.name,
                count=len(strays),
            )
            self._flaws.append(Flaw("unread", "", text_of(name[:20]).strip(), problem, first))

    def _read(self, piece: Piece) -> Parsed:
        is_product = piece.kind == "product"
        layout, other, key = (PRODUCTS, FEATURES, _PRODUCT) if is_product else (ARTICLES, PRICES, _ARTICLE)
        row = self._tables[layout].read(piece.offset % _ARTICLES_FROM, piece.length)
        if row.startswith(DELETE) or piece.kind in self._withdrawn:
            return Entry(number_of(piece.key), piece.line, "delete"), row
        blocks = self._joined[other].blocks(row[key]) if other in self._joined else []
        if is_product:
            entry = self._product_reader.read(row, piece.line, blocks)
        else:
            entry = read_article(
                row, piece.line, blocks, self._supplier_glns, lambda: self._description_of(piece.product_key)
            )
        # Were it skipped, its findings would move with its own row, and joined rows move by themselves.
        entry.volatile = any(flaw.line != piece.line for flaw in entry.flaws)
        return entry, b"".join([row, *[block for block, _ in blocks]])
