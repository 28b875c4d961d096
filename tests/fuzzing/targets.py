"""What the fuzzer calls. Each takes any bytes, and raises only if the pool would crash or misread them."""

import codecs
import io
import json
import re
import struct
import tarfile
import zlib
from contextlib import suppress
from datetime import date
from decimal import Decimal
from unittest.mock import patch

from lxml import etree

from datapool import samples
from datapool.errors import UnreadableFile
from datapool.formats import archives, open_delivery
from datapool.formats.bmecat import cutter, xml
from datapool.formats.bmecat.header import read_header
from datapool.formats.bmecat.record import RecordReader
from datapool.formats.parameters_xml import ParameterFile
from datapool.formats.steps import finish
from datapool.formats.tables import find_layout, read_tables
from datapool.formats.xchange import scanner
from datapool.plans.deliveries import Planning
from datapool.plans.suggestions import choose, suggest
from datapool.provisions.dry_run import check_file
from datapool.records.documents import to_json
from datapool.reference import Reference, adding
from datapool.scripts import ScriptError, World, as_text, compile_script
from datapool.settings import Settings
from datapool.storage import store_of
from datapool.validators.framework import Rules
from tests.pabs import archive

# Between the files of a PAB archive, each of which starts with a line that names it.
NEXT_FILE = b"\f"
WORLD = World(date(2027, 3, 1), lambda kind, number: None)
ROW = {
    "name": "Kogelkraan ½",
    "price": Decimal("19.99"),
    "code": "0042",
    "start": date(2027, 1, 31),
    "active": True,
    "keywords": ["a", "b"],
    "nothing": None,
}
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")


class Targets:
    def __init__(self, home):
        self.settings = Settings(home=home, cores=1, max_unpacked_bytes=1 << 20)
        self.path, store = home / "upload", store_of(self.settings)
        adding.add(store, io.BytesIO(samples.model_zip()), "model.zip", samples.MODEL_RELEASE)
        self.rules = Rules(Reference(store))

    def bmecat(self, content):
        self._check(content)

    def cutter(self, content):
        """What is read record by record equals a plain parse of the whole, wherever a chunk ends."""
        with patch.object(cutter, "_READ_BYTES", len(content) % 97 + 1):
            delivery, entries = self._read(content)
        if not delivery or "BMEcat" not in delivery.format:
            return
        if content.startswith(_UTF_16):  # The mark beats what the file declares.
            content = re.sub(r"^<\?xml\s.*?\?>", "", content.decode("utf-16"), flags=re.DOTALL).encode()
        header, transaction = etree.fromstring(content, etree.XMLParser(**xml.PARSING))
        name, defaults = xml.name_of(transaction.tag), read_header(header).defaults
        reader = RecordReader(name, delivery.type == "complete", defaults)
        parsed = [finish(reader.read(record, 1, 0)) for record in xml.children(transaction, "PRODUCT")]
        cut = [entry for piece, entry in zip(delivery.pieces, entries, strict=True) if piece.length]
        assert list(map(_as_said, cut)) == list(map(_as_said, parsed))

    def xchange(self, content):
        self._check(content)

    def scanner(self, content):
        """The pieces are the products and items of a plain parse, wherever the window ends."""
        with patch.object(scanner, "WINDOW_BYTES", len(content) % 997 + 1):
            delivery, _ = self._read(content)
        if not delivery or "xChange" not in delivery.format or b"\0" in content:
            return
        parsed = []
        for supplier in _plain_json(content).get("Supplier", []):
            for product in supplier.get("Product", []):
                parsed += [product, *(product.get("TradeItem") or [])]
        assert [_plain_json(content[one.offset :][: one.length]) for one in delivery.pieces] == parsed

    def pab(self, content):
        files = (file.partition(b"\n") for file in content.split(NEXT_FILE))
        self._check(
            archive({re.sub(rb"[^\w.]", b"", name[:40]).decode() or "x": rows for name, _, rows in files})
        )

    def records(self, content):
        self._check(content)

    def parameters(self, content):
        with suppress(UnreadableFile):
            given = ParameterFile(content, self.settings.max_nesting_depth)
            _storable([given.for_type("complete"), given.flaws])

    def archives(self, content):
        self._check(_with_checksums(content))

    def tables(self, content):
        """As a channel's sample, and then as a delivery under the plan that is suggested for it."""
        self.path.write_bytes(content)
        try:
            layout = find_layout(self.path, self.settings)
        except UnreadableFile:
            return
        suggested = suggest(layout, read_tables(self.path, layout, self.settings), [])
        plan = suggested.transfer_plan
        for question in suggested.questions:
            plan = choose(plan, question, question.candidates[0].column)
        _storable(plan)
        self._check(content, Planning(WORLD, plan))

    def scripts(self, content):
        with suppress(ScriptError):
            script = compile_script(content.decode(errors="surrogateescape"), ROW, WORLD)
            _storable(as_text(script([ROW[name] for name in script.inputs])))

    def _check(self, content, planning=None):
        self.path.write_bytes(content)
        result = check_file(self.path, self.settings, self.rules, None, planning=planning)
        findings = [finding for some in result.findings.values() for finding in some]
        assert result.format or "fatal" in result.severities
        _storable([result.format, findings, [str(finding.message) for finding in findings]])

    def _read(self, content):
        self.path.write_bytes(content)
        try:
            with open_delivery(self.path, self.settings) as delivery:
                entries = [entry for entry, _ in delivery.read_all(delivery.pieces)]
        except UnreadableFile:
            return None, []
        assert [piece.key for piece in delivery.pieces if piece.kind != "product"] == [
            entry.key
            for piece, entry in zip(delivery.pieces, entries, strict=True)
            if piece.kind != "product"
        ]
        _storable([[partial.record for partial in entry.partials] for entry in entries])
        return delivery, entries


def _storable(value):
    """PostgreSQL takes neither a NUL nor half a character."""
    assert not _NUL.search(to_json(value))


def _plain_json(content):
    return json.loads(content, parse_float=str, parse_int=str)


def _as_said(entry):
    """Without lines, and without categories, which come from outside the record."""
    if entry.product:
        entry.product.record.categories = {}
    return entry.key, entry.intent, [one.record for one in entry.partials], [one.field for one in entry.flaws]


def _with_checksums(content):
    """Without them, a changed header of tar or 7z would never be looked at."""
    mended, kind = bytearray(content), archives.kind_of(content)
    if kind == "tar":
        for start in range(0, len(mended) - tarfile.BLOCKSIZE, tarfile.BLOCKSIZE):
            if archives.tars.is_tar(header := mended[start : start + tarfile.BLOCKSIZE]):
                mended[start + 148 : start + 156] = b"%06o\0 " % tarfile.calc_chksums(header)[0]
    elif kind == "7z" and len(mended) > 32:
        header = mended[32 + int.from_bytes(mended[12:20], "little") :]
        struct.pack_into("<QI", mended, 20, len(header), zlib.crc32(header))
        struct.pack_into("<I", mended, 8, zlib.crc32(mended[12:32]))
    return bytes(mended)
