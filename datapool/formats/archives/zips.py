"""ZIP archives."""

import io
import stat
import zipfile
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats.archives.extraction import CHUNK_BYTES, MAX_NAME_LENGTH, Extraction, chunks_of
from datapool.phrases import say

# zipfile unpacks bzip2 and LZMA without a bound on memory.
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED, _UTF_8_NAME = 0x1, 0x800
_DIRECTORY_ENTRY = b"PK\x01\x02"


class _Guarded(io.BufferedReader):
    """zipfile reads the directory in one piece and builds all its entries, so they are counted before."""

    opening: Extraction | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.opening or (size or 0) <= CHUNK_BYTES:
            return super().read(size)
        if (size or 0) > self.opening.max_members * MAX_NAME_LENGTH:
            raise self.opening.too_many()
        directory = super().read(size)
        self.opening.admit(directory.count(_DIRECTORY_ENTRY))
        return directory


def extract(upload: Path, into: Extraction) -> None:
    with _Guarded(io.FileIO(upload)) as file:
        file.opening = into
        try:
            with zipfile.ZipFile(file) as archive:
                file.opening = None
                _extract(archive, into)
        except NotImplementedError:
            raise into.unusual("Deflate") from None
        except zipfile.BadZipFile:
            raise into.damaged() from None


def _extract(archive: zipfile.ZipFile, into: Extraction) -> None:
    files = list(filter(_is_file, archive.infolist()))
    if any(one.flag_bits & _ENCRYPTED for one in files):
        raise into.locked()
    if any(one.filename in ("[Content_Types].xml", "mimetype") for one in files):
        raise UnreadableFile(
            say("The file is a spreadsheet or another Office document, and not a catalogue.")
        )
    if any(one.compress_type not in _COMPRESSIONS for one in files):
        raise into.unusual("Deflate")
    into.admit(len(archive.infolist()), sum(one.file_size for one in files))
    for one in files:
        # Without the flag zipfile reads a name as cp437, though macOS and Linux write UTF-8.
        legacy = not one.flag_bits & _UTF_8_NAME and one.filename == one.orig_filename
        with archive.open(one) as source:
            into.add(one.filename.encode("cp437") if legacy else one.filename, chunks_of(source))


def _is_file(entry: zipfile.ZipInfo) -> bool:
    """`zip` gives what it reads from a pipe the pipe's type."""
    kind = stat.S_IFMT(entry.external_attr >> 16)
    special = kind in (stat.S_IFLNK, stat.S_IFCHR, stat.S_IFBLK, stat.S_IFSOCK)
    return not special and not entry.filename.endswith(("/", "\\"))
