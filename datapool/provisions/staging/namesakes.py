"""The first product of a file under each identity. A dictionary would take 90 bytes more for each."""

from array import array
from collections import defaultdict
from typing import NamedTuple

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Piece
from datapool.formats.packing import pack, unpack_one

_BUCKETS, _PLACE_BYTES = 8_192, 4


class Namesake(NamedTuple):
    product_id: int
    piece: Piece


class Namesakes:
    def __init__(self) -> None:
        # Each identity's hash, followed by its place in the two lists.
        self._places: dict[int, bytearray] = defaultdict(bytearray)
        self._ids = array("q")
        self._pieces: list[bytes] = []

    def get(self, identity: str) -> Namesake | None:
        hashed, places = self._bucket(identity)
        if (found := places.find(hashed)) < 0:
            return None
        place = int.from_bytes(places[(start := found + len(hashed)) : start + _PLACE_BYTES])
        return Namesake(self._ids[place], unpack_one(self._pieces[place]))

    def add(self, identity: str, product_id: int, piece: Piece) -> None:
        hashed, places = self._bucket(identity)
        places += hashed + len(self._ids).to_bytes(_PLACE_BYTES)
        self._ids.append(product_id)
        self._pieces.append(pack(piece))

    def _bucket(self, identity: str) -> tuple[bytes, bytearray]:
        hashed = xxh3_128_digest(identity.encode())
        return hashed, self._places[hash(hashed) % _BUCKETS]
