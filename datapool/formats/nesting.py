"""The limit on nesting. A level is an XML element, or a JSON object or list, counted from the root."""

from functools import cache
from typing import Any

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.phrases import say

# How its own limit of 256 shows in its message.
TOO_DEEP_FOR_LIBXML2 = "Excessive depth"

_NESTING = frozenset({dict, list})


def too_deep(line: int, limit: int) -> UnreadableFile:
    return UnreadableFile(
        say("What starts on line {line} is nested over the limit of {limit} levels.", line=line, limit=limit),
        line,
    )


def is_deeper(value: Any, levels: int) -> bool:
    """Whether decoded JSON has more levels than that."""
    level = [value]
    for _ in range(levels + 1):
        if not (nesting := [one for one in level if type(one) in _NESTING]):
            return False
        level = [inner for one in nesting for inner in (one.values() if type(one) is dict else one)]
    return True


def is_deeper_xml(element: etree._Element, levels: int) -> bool:
    """Whether it has more levels than that, itself included."""
    return bool(_descendant_at(levels)(element))


@cache
def _descendant_at(steps: int) -> etree.XPath:
    return etree.XPath(f"boolean({'/'.join('*' * steps)})")
