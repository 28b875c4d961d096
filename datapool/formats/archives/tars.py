"""tar archives, packed by gzip or not, and a single file packed by gzip."""

import gzip
import tarfile
from pathlib import Path
from typing import IO, cast

from datapool.formats.archives.extraction import CHUNK_BYTES, Extraction, chunks_of
from datapool.formats.archives.member import Member


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


class _Guarded:
    """tarfile reads a header's extensions in one piece, and takes a broken header for the end."""

    def __init__(self, file: IO[bytes], into: Extraction) -> None:
        self._file, self._into, self.last_read = file, into, b""
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= CHUNK_BYTES:
            raise self._into.damaged()
        self.last_read = self._file.read(size)
        return self.last_read


def extract(upload: Path, into: Extraction) -> None:
    with upload.open("rb") as file:
        _untar(file, into)


def extract_gzip(upload: Path, into: Extraction) -> None:
    with cast(IO[bytes], gzip.open(upload)) as file:
        head = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        if is_tar(head):
            into.kind = "tar.gz"
            _untar(file, into)
        else:
            into.add("", chunks_of(file))


def _untar(file: IO[bytes], into: Extraction) -> None:
    guarded, declared = _Guarded(file, into), 0
    added: dict[str, Member | None] = {}
    try:
        with tarfile.open(fileobj=cast(IO[bytes], guarded), mode="r:", encoding="utf-8") as archive:
            for count, entry in enumerate(iter(archive.next, None), 1):
                declared += entry.size
                into.admit(count, max(declared, entry.offset))
                name = entry.name.encode(errors="surrogateescape")
                if entry.isfile() and (source := archive.extractfile(entry)):
                    added[entry.name] = into.add(name, chunks_of(source))
                elif entry.islnk() and (original := added.get(entry.linkname)):
                    with original.path.open("rb") as source:
                        added[entry.name] = into.add(name, chunks_of(source))
                # It would keep every header.
                archive.members.clear()  # type: ignore[attr-defined]
    except tarfile.TarError, RecursionError:
        raise into.damaged() from None
    if guarded.last_read != bytes(tarfile.BLOCKSIZE):
        raise into.damaged()
    # gzip's checksum lies behind the padding.
    for padding in chunks_of(file):
        declared += len(padding)
        into.admit(0, declared)
