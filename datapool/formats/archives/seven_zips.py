"""7z archives.

py7zr reads the directory and gives the decoders. Its own extraction is not used: it refuses some names as
paths, keeps each block's decoder alive, and feeds a decoder faster than small files drain it.
"""

import io
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import py7zr
from py7zr import archiveinfo, exceptions, properties
from py7zr.compressor import SevenZipDecompressor, SupportedMethods

from datapool.formats.archives.extraction import CHUNK_BYTES, Extraction
from datapool.phrases import say

# A decoder holds this much of its output. 7-Zip's highest level takes half of it.
MAX_DICTIONARY_BYTES = 512 * 1024**2

_USUAL = say("LZMA2, no filter (7z a -mf=off) and a dictionary of at most 512 MB, or send a ZIP archive")
# These decode without a bound on memory.
_UNBOUNDED = {
    *(properties.FILTER_DEFLATE, properties.FILTER_DEFLATE64, properties.FILTER_PPMD),
    *(properties.FILTER_ZSTD, properties.FILTER_BROTLI),
}


def extract(upload: Path, into: Extraction) -> None:
    # py7zr builds all entries as it opens an archive, and has no other way to be told how many it may.
    archiveinfo.MAX_NUMFILES = archiveinfo.MAX_SUBSTREAMS = into.max_members
    try:
        with upload.open("rb") as file, py7zr.SevenZipFile(file) as archive:
            _extract(archive, file, into)
    except exceptions.PasswordRequired:
        raise into.locked() from None
    except exceptions.UnsupportedCompressionMethodError:
        raise into.unusual(_USUAL) from None
    except exceptions.ArchiveError as error:
        raise (
            into.too_many() if str(error).endswith(f"limit {into.max_members}") else into.damaged()
        ) from None
    except TypeError, LookupError, AttributeError, AssertionError:
        # This is how py7zr meets a directory that makes no sense.
        raise into.damaged() from None


def _extract(archive: py7zr.SevenZipFile, file: IO[bytes], into: Extraction) -> None:
    if archive.needs_password():
        raise into.locked()
    entries = list(archive.files)
    into.admit(len(entries), sum(entry.uncompressed for entry in entries))
    for entry in entries:
        if entry.emptystream and entry.is_file:
            into.add(entry.filename, [])
    streams: Any = archive.header.main_streams
    if not streams:
        return
    starts = dict(zip(streams.unpackinfo.folders, streams.packinfo.packpositions, strict=False))
    filled = (entry for entry in entries if not entry.emptystream)
    for folder, in_block in groupby(filled, lambda entry: entry.folder):
        own = list(in_block)
        file.seek(archive.afterheader + streams.packinfo.packpos + starts[folder])
        block = _Block(file, folder, own[0].compressed or 0, into)
        for entry in own:
            chunks = block.take(entry.uncompressed, entry.crc32)
            if entry.is_file:
                into.add(entry.filename, chunks)
            # What is passed over must still be decoded.
            for _ in chunks:
                pass


class _Block:
    """Files that are packed as one stream."""

    def __init__(self, file: IO[bytes], folder: Any, packed_size: int, into: Extraction) -> None:
        if not all(map(_is_bounded, folder.coders)):
            raise into.unusual(_USUAL)
        self._decoder = SevenZipDecompressor(folder.coders, packed_size, folder.unpacksizes, None)
        self._file, self._into, self._hungry = file, into, True

    def take(self, size: int, checksum: int | None) -> Iterator[bytes]:
        found = 0
        while size:
            wanted, consumed = min(size, CHUNK_BYTES), self._decoder.consumed
            chunk = self._decoder.decompress(self._file if self._hungry else io.BytesIO(), wanted)
            if self._hungry and not chunk and self._decoder.consumed == consumed:
                raise self._into.damaged()
            self._hungry, size, found = len(chunk) < wanted, size - len(chunk), zlib.crc32(chunk, found)
            yield chunk
        if checksum not in (None, found):
            raise self._into.damaged()


def _is_bounded(coder: dict[str, Any]) -> bool:
    method = SupportedMethods.get_filter_id(coder)  # type: ignore[no-untyped-call]
    given = coder.get("properties") or b"\0"
    # As the two formats write the size of their dictionary.
    if method == properties.FILTER_LZMA2:
        return bool((2 | given[0] & 1) << (given[0] // 2 + 11) <= MAX_DICTIONARY_BYTES)
    if method == properties.FILTER_LZMA:
        return int.from_bytes(given[1:5], "little") <= MAX_DICTIONARY_BYTES
    return method is not None and method not in _UNBOUNDED
