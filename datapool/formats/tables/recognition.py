"""Which kind of table a file is, going by its content."""

import codecs
import mmap
import re
from pathlib import Path

from datapool.formats.recognition import BEFORE_TEXT
from datapool.formats.tables.layout import TableFormat

WORKBOOKS = ("xlsx", "xls", "ods")
ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_HEAD_BYTES = 8192
_TAIL_BYTES = 1024**2
_DIRECTORY_END = b"PK\x05\x06"
_ODS = re.compile(rb".{30}mimetype.{0,40}application/vnd\.oasis\.opendocument\.spreadsheet", re.DOTALL)
# In a ZIP archive's directory, 46 bytes after the start of an entry.
_XLSX = re.compile(rb"PK\x01\x02.{42}xl[/\\]workbook\.(xml|bin)", re.DOTALL | re.IGNORECASE)
# The streams of a workbook, of one from before 1997, and of an XLSX file with a password.
_XLS_STREAMS = [f"{name}\0".encode("utf-16-le") for name in ("Workbook", "Book", "EncryptedPackage")]
_BINARY = re.compile(rb"\A(%PDF|%!PS|\{\\rtf)|[\x01-\x08\x0e-\x19]")
_XML = re.compile(rb"<([?!]|[\w:.\x80-\xff-]+[\s/>])")
# A header such as `[Number];[Name]` is no JSON.
_JSON = re.compile(rb'\{\s*("|\}|\Z)|\[\s*([\[{"\]]|\Z)')


def format_of(path: Path) -> TableFormat | None:
    head = head_of(path)
    if head.startswith(ZIP):
        return "ods" if _ODS.match(head) else "xlsx" if _XLSX.search(_directory_of(path)) else None
    if head.startswith(COMPOUND_FILE):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return "xls" if any(content.find(stream) >= 0 for stream in _XLS_STREAMS) else None
    text = head.replace(b"\0", b"").lstrip(BEFORE_TEXT)
    if _XML.match(text):
        return "xml"
    if _JSON.match(text):
        return "json"
    is_utf_16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "csv" if text and (is_utf_16 or not _BINARY.search(text)) else None


def is_workbook(path: Path) -> bool:
    return format_of(path) in WORKBOOKS


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _directory_of(path: Path) -> bytes:
    """The archive's own: a workbook that is stored in it has one too."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return file.read().rpartition(_DIRECTORY_END)[0].rpartition(_DIRECTORY_END)[2]
