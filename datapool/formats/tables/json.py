"""Any JSON file as a tree of named values."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.tables.cells import NATIVE, storable
from datapool.formats.tables.decoding import decode
from datapool.formats.tables.nested import LISTED, TEXT, Part, too_deep
from datapool.phrases import say
from datapool.settings import Settings

# The name of a member that has none.
ITEM = "item"

# Anything larger is decoded one level at a time.
_AT_ONCE_BYTES = 256 * 1024
_HEAD_BYTES = 4096
# JSON Lines has an object on each line.
_LINES = re.compile(rb"\{[^\n]*\}[ \r]*+\n\s*+\{")
_BETWEEN_LINES = re.compile(rb"\}([ \r]*+\n\s*+)\{")
# xml2js puts every element in an array, its attributes under `$` and its text under `_`.
_FROM_XML = re.compile(rb'"\$"\s*:\s*\{')
_DIGIT = re.compile(r"\d")


class _Fraction(str):
    """As the file spells it, so that nothing is rounded."""


_WHOLE = msgspec.json.Decoder(float_hook=_Fraction)
_ONE_LEVEL = msgspec.json.Decoder(list[msgspec.Raw] | dict[str, msgspec.Raw] | str)


class JsonTree:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._source = decode(path.read_bytes(), None)[0].strip().encode()
        if _LINES.match(self._source):
            self._source = b"[%b]" % _BETWEEN_LINES.sub(b"},\\1{", self._source)
        self._from_xml = bool(_FROM_XML.search(self._source, 0, _HEAD_BYTES))
        self._settings = settings

    def __call__(self) -> Iterator[Part]:
        root = self._decoded(msgspec.Raw(self._source))
        if self._from_xml and isinstance(root, dict) and len(root) == 1:
            root = self._decoded(*root.values())
        return self._parts(root, outermost=True)

    def _parts(self, value: Any, outermost: bool) -> Iterator[Part]:
        if not isinstance(value, dict):
            yield from self._members(ITEM, value if isinstance(value, list) else [value])
        elif outermost and self._is_keyed(value):
            for key, member in value.items():
                yield ITEM, self._keyed(key, member), LISTED
        else:
            for key, member in value.items():
                member, name = self._decoded(member), storable(key).strip() or ITEM
                if isinstance(member, list):
                    yield from self._members(name, member)
                elif self._from_xml and key == "$" and isinstance(member, dict):
                    own = (name for name in member if not name.startswith(("xmlns", "xsi:")))
                    yield from self._parts({f"@{name}": member[name] for name in own}, False)
                else:
                    yield (
                        TEXT if self._from_xml and key == "_" else name,
                        self._value(member, outermost),
                        None,
                    )

    def _members(self, name: str, members: list[Any]) -> Iterator[Part]:
        for member in members:
            yield name, self._value(self._decoded(member), False), None if self._from_xml else LISTED

    def _is_keyed(self, value: dict[str, Any]) -> bool:
        """Records under their numbers, and not in an array."""
        return all(_DIGIT.search(key) and isinstance(self._decoded(one), dict) for key, one in value.items())

    def _keyed(self, key: str, member: Any) -> Iterator[Part]:
        yield "@key", storable(key), None
        yield from self._parts(self._decoded(member), False)

    def _value(self, value: Any, outermost: bool) -> str | Iterable[Part]:
        if isinstance(value, str):
            return NATIVE + value if isinstance(value, _Fraction) else storable(value)
        if isinstance(value, dict | list):
            return self._parts(value, outermost)
        return "" if value is None else str(value).lower()

    def _decoded(self, value: Any) -> Any:
        if not isinstance(value, msgspec.Raw):
            return value
        try:
            return (_WHOLE if len(value) <= _AT_ONCE_BYTES else _ONE_LEVEL).decode(value)
        except RecursionError:
            raise too_deep(self._settings) from None
        except msgspec.DecodeError as error:
            raise self._broken(error) from None

    def _broken(self, error: msgspec.DecodeError) -> UnreadableFile:
        at = re.search(r" \(byte (\d+)\)", str(error))
        line = self._source.count(b"\n", 0, int(at[1]) if at else None) + 1
        cause = str(error).removeprefix("JSON is malformed: ").replace(at[0] if at else "", "")
        return UnreadableFile(
            say(
                "The JSON breaks on line {line}: {cause}. Mend it there or, if it is cut off, send it again.",
                line=line,
                cause=cause,
            ),
            line,
        )
