"""The files of the two messages as one delivery. A piece is a row, and the rows that join it."""

from collections.abc import Iterator

from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.delivery import DataFile, Delivery, Piece, ProvisionType
from datapool.formats.pab import layouts
from datapool.formats.pab.articles import read_article
from datapool.formats.pab.layouts import ARTICLES, FEATURES, PRICES, PRODUCTS, Layout, text_of
from datapool.formats.pab.products import ProductReader
from datapool.formats.pab.rows import DELETE
from datapool.formats.pab.table import Run, Table
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Entry, Flaw
from datapool.records.keys import maker_of, number_of, product_key
from datapool.records.model import Kind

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


def _came_alone(came: Layout, missing: Layout) -> UnreadableFile:
    return UnreadableFile(
        say(
            "{name} came, but {other_name} is missing or empty. Send both or neither.",
            name=came.name,
            other_name=missing.name,
        )
    )


class Messages:
    def __init__(self, tables: list[Table], unread: list[str], max_record_bytes: int) -> None:
        self._tables = {table.layout: table for table in tables}
        problem = say("is not read, since the pool does not know its columns")
        self._flaws = [
            Flaw("unread", "", name, say("{name} {problem}", name=name, problem=problem), 0)
            for name in unread
        ]
        # PAB 1 shows in the articles, and would otherwise fail on some other file.
        next(self._rows(ARTICLES), None)
        parties = (layouts.PARTIES.read(row) for row, _, _ in self._rows(layouts.PARTIES))
        self._names = {party.get("GLN"): values.code(party.get("name", "")) for party in parties}
        self._joined = {
            layout: self._tables[layout].runs(key, max_record_bytes) if layout in self._tables else {}
            for layout, key in _JOINS.items()
        }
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
        by_gtin: dict[str | None, str | None] = {}
        products = list(self._product_pieces(by_gtin))
        articles = list(self._article_pieces(by_gtin))
        for kind, pieces in (("product", products), ("article", articles)):
            if (
                kind in codes
                and not pieces
                and _TYPES.get(codes[kind]) == "complete"
                and kind not in self._withdrawn
            ):
                raise _came_alone(*_MESSAGES[kind])
        for joined, owner in ((PRICES, ARTICLES), (FEATURES, PRODUCTS)):
            if self._joined[joined] and not (products or articles or self._withdrawn):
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
            read=self._read,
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

    def _product_pieces(self, by_gtin: dict[str | None, str | None]) -> Iterator[Piece]:
        names = ("GLN fabrikant", "Productcode fabrikant", "GTIN product")
        gln, number, gtin = (PRODUCTS.columns[name] for name in names)
        context, joined = b"%d" % ("product" in self._withdrawn), set()
        for row, offset, line in self._rows(PRODUCTS):
            text = text_of(row)
            maker = text[gln].strip()
            key = self._key(maker, text[number])
            joined.add(row[_PRODUCT])
            runs = self._joined[FEATURES].get(row[_PRODUCT], ())
            parts = [context, str(self._names.get(maker)).encode(), row, *[run.digest for run in runs]]
            piece = Piece(key, line, offset, len(row), xxh3_128_digest(b"\n".join(parts)), "product")
            piece.manufacturer = self._names.get(maker)
            self._products.setdefault(key, piece)
            by_gtin.setdefault(values.gtin(text[gtin]), key)
            yield piece
        by_gtin.pop(None, None)
        self._products.pop(None, None)
        self._report_strays(FEATURES, joined, PRODUCTS)

    def _article_pieces(self, by_gtin: dict[str | None, str | None]) -> Iterator[Piece]:
        names = ("Artikelcode leverancier", "GLN fabrikant", "Productcode fabrikant", "GTIN product")
        number, gln, part, gtin = (ARTICLES.columns[name] for name in names)
        described, supplier = ARTICLES.columns["Artikelomschrijving"], ARTICLES.columns["GLN leverancier"]
        context, joined = b"%d%a" % ("article" in self._withdrawn, list(self._supplier_glns)), set()
        for row, offset, line in self._rows(ARTICLES):
            text = text_of(row)
            if sender := maker_of(text[supplier], None):
                self._glns_in_rows.setdefault(sender, line)
            maker = text[gln].strip()
            key, product_gtin = self._key(maker, text[part]), values.gtin(text[gtin])
            if not key or key not in self._products:
                key = by_gtin.get(product_gtin) or key
            joined.add(row[_ARTICLE])
            parts = [context, row, *[run.digest for run in self._joined[PRICES].get(row[_ARTICLE], ())]]
            if not text[described].strip():
                parts.append(self._description_of(key).encode())
            digest, start = xxh3_128_digest(b"\n".join(parts)), _ARTICLES_FROM + offset
            yield Piece(
                values.code(text[number]),
                line,
                start,
                len(row),
                digest,
                "article",
                key,
                product_gtin,
                self._names.get(maker),
            )
        self._report_strays(PRICES, joined, ARTICLES)

    def _key(self, gln: str, number: str) -> str | None:
        return product_key(gln, self._names.get(gln), values.code(number))

    def _description_of(self, key: str | None) -> str:
        if not (piece := self._products.get(key)):
            return ""
        row = self._tables[PRODUCTS].read(piece.offset, piece.length)
        return text_of(row[PRODUCTS.columns["Productomschrijving"]])

    def _report_strays(self, layout: Layout, joined: set[bytes], owner: Layout) -> None:
        if strays := [(name, runs[0]) for name, runs in self._joined[layout].items() if name not in joined]:
            name, first = strays[0]
            problem = say(
                "Rows of records that are not in {name} are not read. Such records: {count}",
                name=owner.name,
                count=len(strays),
            )
            self._flaws.append(Flaw("unread", "", text_of(name[:20]).strip(), problem, first.line))

    def _read(self, piece: Piece) -> tuple[Entry, bytes]:
        is_product = piece.kind == "product"
        layout, other, key = (PRODUCTS, FEATURES, _PRODUCT) if is_product else (ARTICLES, PRICES, _ARTICLE)
        row = self._tables[layout].read(piece.offset % _ARTICLES_FROM, piece.length)
        if row.startswith(DELETE) or piece.kind in self._withdrawn:
            return Entry(number_of(piece.key), piece.line, "delete"), row
        runs: list[Run] = self._joined[other].get(row[key], [])
        blocks = [(self._tables[other].read(run.offset, run.length), run.line) for run in runs]
        if is_product:
            entry = self._product_reader.read(row, piece.line, blocks)
        else:
            entry = read_article(
                row, piece.line, blocks, self._supplier_glns, lambda: self._description_of(piece.product_key)
            )
        return entry, b"".join([row, *[block for block, _ in blocks]])
