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
from datapool.formats.bmecat.cutter import Unfinished, cut
from datapool.formats.bmecat.outline import TRANSACTIONS, Outline
from datapool.formats.bmecat.record import RecordReader
from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.records import values
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.model import Kind, blank_product

# Each record is parsed behind the DOCTYPE, and its entities may not blow the record up.
MAX_DOCTYPE_BYTES = 64 * 1024
MAX_ENTITY_GROWTH = 10

_KINDS: dict[str, frozenset[Kind]] = {
    "T_UPDATE_PRICES": frozenset({"article"}),
    "T_NEW_PRODUCTDATA": frozenset({"product"}),
}
_DECLARATION = re.compile(rb"<\?xml\s.*?\?>", re.DOTALL)
_GENERAL_ENTITY = re.compile(rb"<!ENTITY\s+[^%\s]")
# The usual spelling of a record's number. Any other is left to the parser.
_PLAIN_KEY = re.compile(
    rb"""<[^>"']*+(?:"[^"]*+"[^>"']*+)*+>\s*<SUPPLIER_[PA]ID(?: type="\w*")?>"""
    rb"""(?:<!\[CDATA\[(?=[^\]]*\]\]></))?([^<&\]\x00-\x1f\x7f-\xff]+)(?:\]\]>)?</SUPPLIER"""
)


class Catalogue:
    def __init__(self, path: Path, file: BinaryIO, max_record_bytes: int) -> None:
        self._path, self._file = path, file
        self._outline = Outline(path)
        self._pieces: list[Piece] = []
        self._parser = etree.XMLParser(**xml.PARSING)
        self._prolog, self._has_entities = b"", False
        try:
            self._cut(max_record_bytes)
        except (etree.XMLSyntaxError, Unfinished):
            raise xml.first_fault(path) from None

    def _cut(self, max_record_bytes: int) -> None:
        offset = 0
        for kind, span, line in cut(self._file, max_record_bytes):
            if kind == "record":
                self._outline.mark_record()
                plain = _PLAIN_KEY.match(span)
                key = values.code(plain[1].decode()) if plain else None
                self._pieces.append(Piece(key, line, offset, len(span), xxh3_128_digest(span)))
            else:
                self._outline.feed(span)
                if kind == "doctype":
                    self._take_doctype(span, line)
                elif offset <= 3 and _DECLARATION.match(span):
                    self._prolog = span
            offset += len(span)
        self._outline.close()

    def _take_doctype(self, doctype: bytes, line: int) -> None:
        self._has_entities = bool(_GENERAL_ENTITY.search(doctype))
        if self._has_entities:
            self._prolog += doctype
            if len(doctype) > MAX_DOCTYPE_BYTES:
                raise UnreadableFile(f"The DOCTYPE on line {line} is over 64 kB. Leave it out.", line)

    def as_delivery(self, overruled: ProvisionType | None, rules: bytes) -> Delivery:
        outline = self._outline
        if not outline.header or not outline.transaction:
            missing = "transaction, such as T_NEW_CATALOG" if outline.header else "HEADER"
            raise UnreadableFile(f"The catalogue has no {missing}. Export it again, whole.")
        provision_type = overruled or ("complete" if outline.transaction == TRANSACTIONS[0] else "mutation")
        defaults = outline.header.defaults
        self._reader = RecordReader(outline.transaction, provision_type == "complete", defaults)
        # Leaving the default namespace out makes tags their own local names.
        prefixes = " ".join(
            f"xmlns:{name}={quoteattr(uri)}" for name, uri in outline.namespaces.items() if name
        )
        self._prolog += f"<records {prefixes}>".encode("ascii", "xmlcharrefreplace")
        self._complete_pieces(to_json([rules, self._prolog, outline.transaction, provision_type, defaults]))
        guideline = outline.header.etim_guideline
        return Delivery(
            format=(f"ETIM BMEcat {guideline}" if guideline else f"BMEcat {outline.version}").strip()[:40],
            type=provision_type,
            kinds=_KINDS.get(outline.transaction, frozenset({"product", "article"})),
            supplier_glns=outline.header.supplier_glns,
            pieces=self._pieces,
            read=self._read,
        )

    def _complete_pieces(self, context: bytes) -> None:
        """A digest must take in all that feeds the entry, and group maps come after the last record."""
        context = xxh3_128_digest(context)
        for piece in self._pieces:
            piece.key = piece.key or self._read(piece)[0].key
            categories = self._categories(piece.key)
            piece.digest = xxh3_128_digest(b"%b%b%b" % (context, piece.digest, to_json(categories)))
        if self._outline.transaction == "T_UPDATE_PRODUCTS":
            regrouped = self._outline.group_maps.keys() - {piece.key for piece in self._pieces}
            end = self._file.tell()
            self._pieces += [Piece(key, 0, end, 0, None) for key in sorted(regrouped)]

    def _categories(self, key: str | None) -> dict[str, list[str] | None]:
        """The names of each category that the article joins, and None for one that it leaves."""
        path = self._outline.category_path
        maps = self._outline.group_maps.get(key or "", {})
        return {code: path(code) if joins else None for code, joins in maps.items()}

    def _read(self, piece: Piece) -> tuple[Entry, bytes]:
        source = os.pread(self._file.fileno(), piece.length, piece.offset)
        if source:
            entry = self._reader.read(self._parse(source, piece.line), piece.line)
        else:
            entry = Entry(piece.key, piece.line, "amend", product=Partial(blank_product(), frozenset()))
        if product := entry.product:
            for code, names in self._categories(entry.key).items():
                if names is None:
                    product.covered |= {f"categories.{code}"}
                    continue
                product.record.categories[code] = names
                if not names:  # An update has no tree, so the names that MASTER knows stay.
                    product.hold(f"categories.{code}")
        return entry, source

    def _parse(self, source: bytes, line: int) -> xml.Element:
        try:
            record = etree.fromstring(b"%b%b</records>" % (self._prolog, source), self._parser)[0]
        except etree.XMLSyntaxError:
            raise xml.first_fault(self._path) from None
        if self._has_entities and len(etree.tostring(record)) > MAX_ENTITY_GROWTH * len(source):
            raise UnreadableFile(f"Entities make the record on line {line} too large. Write them out.", line)
        return record
