"""Do not parse the same ETIM feature twice.

Features are half of a catalogue's elements, and nearly all of them are repeats: one code with one of
few values. A run of plainly written ones is cut out of the record, and each spelling is read once.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import Any

from datapool.records.markup import STAND_IN
from datapool.records.model import Feature

KEPT_SPELLINGS = 100_000

_START, _END = b"<FEATURE>", b"</FEATURE>"
_PLAIN = re.compile(
    rb"\s{0,99}<FEATURE>\s{0,99}<FNAME>EF\w{1,9}</FNAME>(?:\s{0,99}<FVALUE>[\w.,+-]{1,20}</FVALUE>){1,2}"
    rb"(?:\s{0,99}<FVALUE_DETAILS>\w{1,9}</FVALUE_DETAILS>)?\s{0,99}"
)


class PlainFeatures:
    """The features that it gives are shared between records, so nothing may change one."""

    def __init__(self, read: Callable[[bytes], Feature | None]) -> None:
        @lru_cache(maxsize=KEPT_SPELLINGS)
        def feature(unclosed: bytes) -> Feature | None:
            return read(unclosed + _END) if _PLAIN.fullmatch(unclosed) else None

        self._feature = feature

    def cut_out(self, source: bytes) -> tuple[bytes, list[Feature], list[bytes]] | None:
        """The record without its first run of features, on the same lines; those; and their spellings.

        The reader finds the stand-in only if the run was in an ETIM block.
        """
        start = source.find(b"<FNAME>EF")
        start = source.rfind(_START, 0, start) if start > 0 else -1
        end = source.find(b"</PRODUCT_FEATURES>", start) if start > 0 else -1
        if end < 0:
            return None
        *spellings, rest = source[start:end].split(_END)
        features: list[Any] = list(takewhile(bool, map(self._feature, spellings)))
        if len(features) < len(spellings) or rest.strip():
            return None
        stand_in = b"<%b/>%b" % (STAND_IN.encode(), b"\n" * source.count(b"\n", start, end))
        return source[:start] + stand_in + source[end:], features, spellings
