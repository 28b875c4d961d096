"""The limit on nesting. A level is an XML element, or a JSON object or list, counted from the root."""

from array import array
from functools import cache
from itertools import accumulate

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.phrases import say

# How its own limit of 256 shows in its message.
TOO_DEEP_FOR_LIBXML2 = "Excessive depth"

# As signed bytes, one level down or up.
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_UNMARKED = bytes(range(256)).translate(None, b'[{]}"')


def too_deep(line: int, limit: int) -> UnreadableFile:
    return UnreadableFile(
        say("What starts on line {line} is nested over the limit of {limit} levels.", line=line, limit=limit),
        line,
    )


def is_deeper(source: bytes, levels: int) -> bool:
    """Whether this JSON has more levels than that. Decoded, it would lack what a repeated name hides."""
    if source.count(b"{") + source.count(b"[") <= levels:
        return False
    marks = source.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _UNMARKED)
    # Most texts hold no bracket, and are quicker to drop than to split at.
    outside_texts = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    return max(accumulate(array("b", outside_texts)), default=0) > levels


def is_deeper_xml(element: etree._Element, levels: int) -> bool:
    """Whether it has more levels than that, itself included."""
    return bool(_descendant_at(levels)(element))


@cache
def _descendant_at(steps: int) -> etree.XPath:
    return etree.XPath(f"boolean({'/'.join('*' * steps)})")
