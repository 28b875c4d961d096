"""The backup file: a tar archive in Zstandard, and then the SHA-256 of that in a frame that `zstd` skips.

Tar needs a member's size in advance, so each entry is stored in numbered parts.
"""

import hashlib
import io
import os
import struct
import tarfile
import time
from collections.abc import Callable, Iterable, Iterator
from compression.zstd import ZstdFile
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from datapool.errors import PoolError
from datapool.storage.store import sync

PART_BYTES = 8 * 1024**2
_BLOCK_BYTES = 1024**2
_SKIPPED_FRAME = struct.pack("<II", 0x184D2A50, hashlib.sha256().digest_size)
_SEAL_BYTES = len(_SKIPPED_FRAME) + hashlib.sha256().digest_size

type Chunks = Iterable[bytes | bytearray | memoryview]
type Add = Callable[[str, Chunks], None]


@contextmanager
def writing(path: Path) -> Iterator[Add]:
    """Only its owner can read the file, and it gets its name when it is whole."""
    if os.path.lexists(path):
        raise PoolError(f"{path} exists already. Give each backup a name of its own.")
    if not path.parent.is_dir():
        raise PoolError(f"There is no folder {path.parent}.")
    with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=".part", delete=False) as file:
        try:
            with ZstdFile(file, "w", level=1) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
                yield lambda name, chunks: _add(tar, name, chunks)
            file.write(_seal(file, file.tell()))
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).rename(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    sync(path.parent)


@contextmanager
def reading(path: Path) -> Iterator[Iterator[tuple[str, Chunks]]]:
    """The entries in their order, once all of the file has proved sound."""
    with path.open("rb") as file:
        end = file.seek(0, os.SEEK_END) - _SEAL_BYTES
        if end <= 0 or _seal(file, end) != file.read():
            raise PoolError(f"{path} is damaged or cut off, or is no backup of a pool. Nothing was restored.")
        file.seek(0)
        with ZstdFile(file) as packed, tarfile.open(fileobj=packed, mode="r:") as tar:
            entries = groupby(_members(tar), lambda member: member.name.rpartition(".")[0])
            yield ((name, (_content(tar, part) for part in parts)) for name, parts in entries)


def _add(tar: tarfile.TarFile, name: str, chunks: Chunks) -> None:
    for number, part in enumerate(_parts(chunks)):
        member = tarfile.TarInfo(f"{name}.{number:06}")
        member.size, member.mode, member.mtime = len(part), 0o600, int(time.time())
        tar.addfile(member, io.BytesIO(part))
        _forget_members(tar)


def _parts(chunks: Chunks) -> Iterator[bytearray]:
    """At least one."""
    part = bytearray()
    for chunk in chunks:
        if len(part) >= PART_BYTES:
            yield part
            part = bytearray()
        part += chunk
    yield part


def _members(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    while member := tar.next():
        yield member
        _forget_members(tar)


def _forget_members(tar: tarfile.TarFile) -> None:
    """tarfile keeps a list of them, and a pool may have millions of pictures."""
    vars(tar)["members"].clear()


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return file.read() if (file := tar.extractfile(member)) else b""


def _seal(file: IO[bytes], end: int) -> bytes:
    """Of the file up to there, where it is left."""
    digest = hashlib.sha256()
    file.seek(0)
    for start in range(0, end, _BLOCK_BYTES):
        digest.update(file.read(min(_BLOCK_BYTES, end - start)))
    return _SKIPPED_FRAME + digest.digest()
