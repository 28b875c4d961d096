"""Pieces as MessagePack, in which one takes 50 bytes. As an object it takes 300."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

import msgspec

from datapool.formats.delivery import Delivery, Piece

# From here on, memory counts for more than the time that each pass over them takes.
MANY_PIECES = 400_000
_PART_PIECES = 1_000

_encode = msgspec.msgpack.Encoder().encode
unpack_one = msgspec.msgpack.Decoder(Piece).decode
unpack_list = msgspec.msgpack.Decoder(list[Piece]).decode


def are_many(pieces: Collection[Piece]) -> bool:
    return len(pieces) >= MANY_PIECES


def pack(pieces: Piece | Sequence[Piece]) -> bytes:
    # A copy, since the encoder leaves its result room to grow.
    return bytes(memoryview(_encode(pieces)))


class Packed(Collection[Piece]):
    """Each pass over it gives new copies."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._parts, self._count = [], 0
        for part in batched(pieces, _PART_PIECES, strict=False):
            self._parts.append(pack(part))
            self._count += len(part)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Piece]:
        return chain.from_iterable(map(unpack_list, self._parts))

    def __contains__(self, piece: object) -> bool:
        return any(one == piece for one in self)


def packed_if_large(delivery: Delivery) -> Delivery:
    """It then takes the pieces out of the delivery that it is given, whose reader may hold that list too."""
    pieces = delivery.pieces
    if not isinstance(pieces, list) or not are_many(pieces):
        return delivery
    packed = replace(delivery, pieces=Packed(pieces))
    pieces.clear()
    return packed
