"""What a JSON reader hands on, so that a check can hold the file against its official schema."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from datapool.records.model import Kind

type JsonPath = Sequence[str | int]

_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_elements = msgspec.json.Decoder(list[msgspec.Raw]).decode


@dataclass(frozen=True, eq=False)
class JsonDialect:
    """The standard that a file means to follow, and what lies around its records."""

    standard: str
    # The document without its records.
    top: dict[str, Any]
    lines: dict[JsonPath, int]


class JsonMarkup(msgspec.Struct, gc=False):
    """A record as it is spelt."""

    dialect: JsonDialect
    kind: Kind
    source: bytes

    def lines_before(self, path: JsonPath) -> int:
        """How many lines of the record come before the value at this path."""
        value, lines = self.source, 0
        for step in path if b"\n" in value else ():
            parts = _members(value) if isinstance(step, str) else dict(enumerate(_elements(value)))
            start = end = 0
            for name, raw in parts.items():
                part = bytes(raw)
                start = max(value.find(part, end), 0)
                end = start + len(part)
                if name == step:
                    break
            value, lines = value[start:end], lines + value.count(b"\n", 0, start)
        return lines
