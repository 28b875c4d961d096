"""How a script spells a column's or a field's name."""

import json
import keyword
import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from datapool.phrases import all_of, say
from datapool.records.words import words
from datapool.scripts.values import ScriptError, shown

_TECHNICAL = re.compile(r"[a-z_]+(\.[A-Za-z_]\w*)+", re.ASCII)


def identifier_of(name: str, names: Collection[str] = ()) -> str:
    """Given all `names`, it is `column("…")` for one that would be taken for another."""
    parts = name.split(".") if _TECHNICAL.fullmatch(name) else [_folded(name)]
    spelt = ".".join(
        f"{part}_" if keyword.iskeyword(part) else f"_{part}" if part[:1].isdigit() else part
        for part in parts
    )
    if all(part.isidentifier() for part in spelt.split(".")) and _meant(spelt, names) in ([], [name]):
        return spelt
    return exactly(name)


def find_name(spelt: str, names: Collection[str]) -> str | None:
    meant = _meant(spelt, names)
    if meant[1:]:
        choices = all_of([exactly(name) for name in meant[:3]])
        raise ScriptError(say("{name} is not clear: choose between {choices}", name=spelt, choices=choices))
    return meant[0] if meant else None


def unknown_name(spelt: str, names: Collection[str]) -> ScriptError:
    by_folded = {_folded(name): name for name in names}
    if nearest := get_close_matches(_folded(spelt), by_folded, n=1):
        other = identifier_of(by_folded[nearest[0]], names)
        return ScriptError(say("{name} is unknown: the nearest is {other}", name=shown(spelt), other=other))
    return ScriptError(say("{name} is unknown: if it is a text, put it in quotes", name=shown(spelt)))


def _meant(spelt: str, names: Collection[str]) -> list[str]:
    return [spelt] if spelt in names else [name for name in names if _folded(name) == _folded(spelt)]


def exactly(name: str) -> str:
    return f"column({json.dumps(name, ensure_ascii=False)})"


@lru_cache(maxsize=8192)
def _folded(name: str) -> str:
    return "_".join(words(name))
