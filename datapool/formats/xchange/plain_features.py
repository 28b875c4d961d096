"""Do not parse the same ETIM feature twice.

Features are half of a catalogue's bytes, and nearly all of them are repeats: one code with one of few
values. A list of plainly written ones is cut out of the product, and each spelling is read once.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from datapool.formats.named_values import Node
from datapool.formats.xchange.scanner import decode_exactly
from datapool.records.model import Feature

KEPT_SPELLINGS = 100_000
MAX_SPELLING_BYTES = 400

_NAME = b'"EtimFeatures"'
_OPENING = re.compile(rb"\s*+:\s*+\[")


class PlainFeatures:
    """The features that it gives are shared between records, so nothing may change one."""

    def __init__(self, read: Callable[[Node], Feature | None]) -> None:
        @lru_cache(maxsize=KEPT_SPELLINGS)
        def feature(unclosed: bytes) -> Feature | None:
            try:
                return read(decode_exactly(unclosed.lstrip(b", \t\r\n") + b"}"))
            except UnicodeDecodeError, msgspec.DecodeError, RecursionError:
                return None

        self._feature = feature

    def cut_out(self, source: bytes) -> tuple[bytes, dict[str, list[Feature]]]:
        """The product on the same lines, with a stand-in for each such list, and what each stands for."""
        first, *parts = source.split(_NAME)
        lists: dict[str, list[Feature]] = {}
        for place, part in enumerate(parts):
            if not (opening := _OPENING.match(part)):
                continue
            listed, _, after = part[opening.end() :].partition(b"]")
            *spellings, rest = listed.split(b"}")
            if not spellings or rest.strip() or max(map(len, spellings)) > MAX_SPELLING_BYTES:
                continue
            features: list[Any] = list(map(self._feature, spellings))
            if all(features):
                # No text of the file's has a NUL by now.
                lists[f"\0{place}"] = features
                lines = b"\n" * part.count(b"\n", 0, len(part) - len(after))
                parts[place] = b':"\\u0000%d"%b%b' % (place, lines, after)
        return _NAME.join([first, *parts]), lists
