"""A BMEcat file as a delivery: cut once, and each record parsed only when it is asked for."""

import os
import re
from pathlib import Path
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from lxml import etree
from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.bmecat import xml
from datapool.formats.bmecat.cutter import Unfinished
from datapool.formats.bmecat.features import read_alone
from datapool.formats.bmecat.outline import TRANSACTIONS, Outline
from datapool.formats.bmecat.plain_features import PlainFeatures
from datapool.formats.bmecat.record import RecordReader
from datapool.formats.bmecat.runs import cut_into_pieces
from datapool.formats.delivery import Delivery, Parsed, Piece, ProvisionType
from datapool.formats.nesting import is_deeper_xml, too_deep
from datapool.formats.steps import Steps, finish
from datapool.phrases import say
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.markup import Dialect, Markup
from datapool.records.model import Kind, Product, blank_product
from datapool.reference.schema import standard
from datapool.settings import Settings

# Each record is parsed behind the file's entities and namespaces, and those may not blow it up.
MAX_PROLOG_BYTES = 64 * 1024
MAX_ENTITY_GROWTH = 10
# The root and the transaction.
_LEVELS_ABOVE_RECORD = 2

_KINDS: dict[str, frozenset[Kind]] = {
    "T_UPDATE_PRICES": frozenset({"article"}),
    "T_NEW_PRODUCTDATA": frozenset({"product"}),
}
_DECLARATION = re.compile(rb"<\?xml\s.*?\?>", re.DOTALL)
_GENERAL_ENTITY = re.compile(rb"<!ENTITY\s+[^%\s]")


class Catalogue:
    def __init__(self, path: Path, file: BinaryIO, settings: Settings) -> None:
        self._path, self._file = path, file
        self._max_depth = settings.max_nesting_depth
        self._outline = Outline(self._max_depth)
        self._pieces: list[Piece] = []
        self._parser = etree.XMLParser(**xml.PARSING)
        self._prolog, self._has_entities = b"", False
        try:
            self._cut(settings)
        except etree.XMLSyntaxError, Unfinished:
            raise xml.first_fault(path, self._max_depth) from None

    def _cut(self, settings: Settings) -> None:
        outline = self._outline
        for part in cut_into_pieces(self._path, self._file, settings):
            if isinstance(part, list):
                outline.mark_record(part[0].line)
                self._pieces += part
                continue
            kind, span, offset, line = part
            outline.feed(span, line)
            if kind == "doctype" and _GENERAL_ENTITY.search(span):
                self._has_entities = True
                self._add_to_prolog(span)
            elif offset == 0 and _DECLARATION.match(span):
                # Behind a BOM the file is UTF-8, whatever it declares.
                self._add_to_prolog(span)
        outline.close()

    def _add_to_prolog(self, markup: bytes) -> None:
        self._prolog += markup
        if len(self._prolog) > MAX_PROLOG_BYTES:
            raise UnreadableFile(
                say(
                    "The DOCTYPE and the namespaces at the top of the file are over the limit of {limit:,} "
                    "bytes. Leave out those that are not used.",
                    limit=MAX_PROLOG_BYTES,
                )
            )

    def as_delivery(self, overruled: ProvisionType | None) -> Delivery:
        outline = self._outline
        if not outline.header or not outline.transaction:
            missing = say("transaction, such as T_NEW_CATALOG") if outline.header else "HEADER"
            raise UnreadableFile(
                say("The catalogue has no {missing}. Export it again, whole.", missing=missing)
            )
        provision_type = overruled or ("complete" if outline.transaction == TRANSACTIONS[0] else "mutation")
        defaults = outline.header.defaults
        self._reader = RecordReader(outline.transaction, provision_type == "complete", defaults)
        self._dialect = dialect = self._find_dialect(outline.transaction, outline.header.etim_guideline)
        # Leaving the default namespace out makes tags their own local names.
        prefixes = " ".join(f"xmlns:{name}={quoteattr(uri)}" for name, uri in dialect.prefixes.items())
        self._add_to_prolog(f"<records {prefixes}>".encode("ascii", "xmlcharrefreplace"))
        self._plain_features = PlainFeatures(lambda source: read_alone(self._parse(source, 0), defaults))
        self._prolog_lines = self._prolog.count(b"\n")
        context = [self._prolog, dialect.standard, dialect.namespace, outline.transaction, provision_type]
        self._complete_pieces()
        guideline = outline.header.etim_guideline
        return Delivery(
            format=(f"ETIM BMEcat {guideline}" if guideline else f"BMEcat {outline.version}").strip()[:40],
            type=provision_type,
            kinds=_KINDS.get(outline.transaction, frozenset({"product", "article"})),
            supplier_glns=outline.header.supplier_glns,
            pieces=self._pieces,
            reading=self._read,
            context=to_json([*context, defaults, self._max_depth]),
            schema=dialect,
            exported=defaults.exported,
        )

    def _find_dialect(self, transaction: str, guideline: str) -> Dialect:
        outline = self._outline
        namespace = str(outline.top.tag).rpartition("}")[0].removeprefix("{")
        name = standard(namespace, outline.version, guideline)
        if not name:
            start = os.pread(self._file.fileno(), 8, self._pieces[0].offset) if self._pieces else b""
            name = "BMEcat 1.2" if start == b"<ARTICLE" else "BMEcat 2005"
        prefixes = {prefix: uri for prefix, uri in outline.namespaces.items() if prefix}
        return Dialect(name, transaction, namespace, prefixes, self._prolog, outline.top)

    def _complete_pieces(self) -> None:
        """A digest must take in all that feeds the entry, and group maps come after the last record."""
        outline = self._outline
        for piece in self._pieces:
            piece.key = piece.key or finish(self._read(piece))[0].key
            if piece.key in outline.group_maps:
                piece.digest = xxh3_128_digest((piece.digest or b"") + to_json(self._categories(piece.key)))
        if lines := outline.group_map_lines:
            regrouped = lines.keys() - {piece.key for piece in self._pieces}
            end = self._file.tell()
            self._pieces += [
                Piece(key, line, end, 0, None) for key, line in lines.items() if key in regrouped
            ]

    def _categories(self, key: str | None) -> dict[str, list[str] | None]:
        """The names of each category that the article joins, and None for one that it leaves."""
        path = self._outline.category_path
        maps = self._outline.group_maps.get(key or "", {})
        return {code: path(code) if joins else None for code, joins in maps.items()}

    def _read(self, piece: Piece) -> Steps[Parsed]:
        source = os.pread(self._file.fileno(), piece.length, piece.offset)
        if source:
            entry = yield from self._entry(source, piece.line)
        else:
            entry = Entry(piece.key, piece.line, "amend", product=Partial(blank_product(), frozenset()))
        if entry.product and entry.key in self._outline.group_maps:
            _categorise(entry.product, self._categories(entry.key))
        return entry, source

    def _entry(self, source: bytes, line: int) -> Steps[Entry]:
        line_shift = line - 1 - self._prolog_lines
        if not self._has_entities and (cut_out := self._plain_features.cut_out(source)):
            rest, features, spellings = cut_out
            yield
            entry = yield from self._reader.read(self._parse(rest, line), line, line_shift, features)
            if not features:  # The reader has taken them.
                entry.markup = Markup(self._dialect, source, rest, spellings)
                return entry
        entry = yield from self._reader.read(self._parse(source, line), line, line_shift)
        entry.markup = Markup(self._dialect, source, source)
        return entry

    def _parse(self, source: bytes, line: int) -> xml.Element:
        try:
            records: xml.Element = etree.fromstring(b"%b%b</records>" % (self._prolog, source), self._parser)
        except etree.XMLSyntaxError:
            raise xml.first_fault(self._path, self._max_depth) from None
        if self._has_entities and len(etree.tostring(records)) > MAX_ENTITY_GROWTH * len(source):
            raise UnreadableFile(
                say("Entities make the record on line {line} too large. Write them out.", line=line), line
            )
        levels = self._max_depth - _LEVELS_ABOVE_RECORD
        # Each element has a slash, and counting those is quicker than searching.
        if (self._has_entities or source.count(b"/") > levels) and is_deeper_xml(records[0], levels):
            raise too_deep(line, self._max_depth)
        return records[0]


def _categorise(product: Partial[Product], categories: dict[str, list[str] | None]) -> None:
    product.record.categories = {code: names for code, names in categories.items() if names is not None}
    product.covered |= {f"categories.{code}" for code, names in categories.items() if names is None}
    # An update has no tree, so the names that MASTER knows stay.
    product.held |= {f"categories.{code}" for code, names in categories.items() if names == []}
