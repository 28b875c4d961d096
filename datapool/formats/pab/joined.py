"""Rows that join a product or an article: where each record's lie, and their digest."""

from collections.abc import Iterator
from struct import Struct

import msgspec
from xxhash import xxh3_128_digest

from datapool.formats.pab.rows import Block
from datapool.formats.pab.table import Table

_DIGEST_BYTES = 16
# Of rows that follow each other: their offset, length and line.
_RUN = Struct("3q")

_decode = msgspec.msgpack.Decoder(dict[bytes, bytes]).decode


def index_of(table: Table, key: slice, max_record_bytes: int) -> bytes:
    """By each record's key, a digest of its rows and then their runs. Packed, to pass between processes."""
    found: dict[bytes, bytearray] = {}
    for name, block, offset, line in table.runs(key, max_record_bytes):
        digest = xxh3_128_digest(block)
        if known := found.get(name):
            known[:_DIGEST_BYTES] = xxh3_128_digest(known[:_DIGEST_BYTES] + digest)
        else:
            known = found[name] = bytearray(digest)
        known += _RUN.pack(offset, len(block), line)
    return msgspec.msgpack.encode(found)


class Joined:
    def __init__(self, table: Table, index: bytes) -> None:
        self._table, self._index = table, _decode(index)
        self.names = self._index.keys()

    def digest(self, name: bytes) -> bytes:
        return self._index.get(name, b"")[:_DIGEST_BYTES]

    def first_line(self, name: bytes) -> int:
        return next(self._runs(name))[2]

    def blocks(self, name: bytes) -> list[Block]:
        return [(self._table.read(offset, length), line) for offset, length, line in self._runs(name)]

    def _runs(self, name: bytes) -> Iterator[tuple[int, ...]]:
        return _RUN.iter_unpack(self._index.get(name, b"")[_DIGEST_BYTES:])
