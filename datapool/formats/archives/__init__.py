"""Archives, known by their content and unpacked within limits."""

import errno
import lzma
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

from datapool.formats.archives import tars, zips
from datapool.formats.archives.extraction import Extraction
from datapool.phrases import say
from datapool.settings import Settings

_SIGNATURES = {
    b"PK\x03\x04": "ZIP",
    b"PK\x05\x06": "ZIP",
    b"PK\x07\x08": "ZIP",
    b"7z\xbc\xaf": "7z",
    b"\x1f\x8b": "gzip",
    b"Rar!": "RAR",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
}


def _extract_7z(upload: Path, into: Extraction) -> None:
    # Importing py7zr would slow down every other upload.
    from datapool.formats.archives import seven_zips

    seven_zips.extract(upload, into)


_EXTRACTORS: dict[str, Callable[[Path, Extraction], None]] = {
    "ZIP": zips.extract,
    "7z": _extract_7z,
    "gzip": tars.extract_gzip,
    "tar": tars.extract,
}


def kind_of(head: bytes) -> str | None:
    if tars.is_tar(head):
        return "tar"
    return next((kind for signature, kind in _SIGNATURES.items() if head.startswith(signature)), None)


def extract(upload: Path, kind: str, folder: Path, settings: Settings) -> Extraction:
    extraction = Extraction(kind, folder, settings)
    if kind not in _EXTRACTORS:
        raise extraction.refusal(
            say("is of a kind that the pool does not open. Pack it as ZIP, 7z or tar.gz.")
        )
    try:
        _EXTRACTORS[kind](upload, extraction)
    except zlib.error, lzma.LZMAError, struct.error, EOFError, ValueError, OverflowError:
        raise extraction.damaged() from None
    except OSError as error:
        # A damaged directory can point before the start of the file. A full disk is not the file's fault.
        if error.errno in (None, errno.EINVAL):
            raise extraction.damaged() from None
        raise
    return extraction
