"""Cut a BMEcat file into its records' raw bytes, without parsing them.

In XML a `<` always starts markup, except inside comments, CDATA, processing instructions and the
DOCTYPE. So it is enough to step over those, and to count the tags that bear the record's own name.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, Literal

from datapool.errors import UnreadableFile
from datapool.phrases import say

Span = tuple[Literal["record", "doctype", "other"], bytes, int, int]

_READ_BYTES = 1 << 20
_REST_OF_TAG = rb"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
_NEXT = re.compile(rb"<(?:[!?]|((?:[^\s<>/:]++:)?(?:PRODUCT|ARTICLE))(?=[\s/>]))")
_TAG = re.compile(_REST_OF_TAG)
_SPACE = re.compile(rb"[ \t\r\n]+")
_OPAQUE_START = re.compile(rb"<[!?]")
_OPAQUE_ENDS = {b"<!--": b"-->", b"<![CDATA[": b"]]>", b"<?": b"?>"}
_DOCTYPE = re.compile(
    rb"""<!DOCTYPE(?:[^\[>"']++|"[^"]*+"|'[^']*+')*+"""
    rb"""(?:\[(?:<!--.*?-->|<\?.*?\?>|"[^"]*+"|'[^']*+'|<(?!!--|\?)|[^\]"'<]++)*+\]\s*)?>""",
    re.DOTALL,
)


class Unfinished(Exception):
    """The file ends inside a record, a comment or the like."""


def cut(file: BinaryIO, max_record_bytes: int, offset: int = 0, line: int = 1) -> Iterator[Span]:
    """Yield the file's bytes in order, but for blanks behind records: each span with its offset and line."""
    file.seek(offset)
    buffer, position, more = b"", 0, True
    while more or position < len(buffer):
        kind, end = _next_span(buffer, position, more)
        if (end or len(buffer)) - position > max_record_bytes and kind != "other":
            raise UnreadableFile(
                say(
                    "The record or comment that starts on line {line} is over the limit of {limit:,} "
                    "bytes, or is never closed. Close it, or make it smaller.",
                    line=line,
                    limit=max_record_bytes,
                ),
                line,
            )
        if end:
            yield kind, buffer[position:end], offset + position, line
            if kind == "record" and (space := _SPACE.match(buffer, end)):
                end = space.end()
            line += buffer.count(b"\n", position, end)
            position = end
        elif more:
            # Doubling keeps the rescans of one long record linear.
            chunk = file.read(max(_READ_BYTES, len(buffer) - position))
            buffer, offset, position, more = buffer[position:] + chunk, offset + position, 0, bool(chunk)
        else:
            raise Unfinished


def _next_span(
    buffer: bytes, start: int, more: bool
) -> tuple[Literal["record", "doctype", "other"], int | None]:
    """What starts here and where it ends, or no end if that lies beyond the buffer."""
    found = _NEXT.search(buffer, start)
    if not found:
        # The last tag may be the first half of a record's.
        end = buffer.rfind(b"<", start) if more else -1
        end = len(buffer) if end < 0 else end
        return ("other", end) if end > start else ("record", None)
    if found.start() > start:
        return "other", found.start()
    if found[1]:
        return "record", _record_end(buffer, found.end(), found[1])
    if doctype := _DOCTYPE.match(buffer, start):
        return "doctype", doctype.end()
    comment_end = _opaque_end(buffer, start)
    return ("other", comment_end) if comment_end else ("record", None)


def _record_end(buffer: bytes, position: int, name: bytes) -> int | None:
    depth, closing = 0, False
    while tag := _TAG.match(buffer, position):
        position = tag.end()
        depth += -1 if closing else not buffer.startswith(b"/>", position - 2)
        if depth == 0:
            return position
        own = _next_own_tag(buffer, position, name)
        if not own:
            break
        position, closing = own.end(), buffer.startswith(b"/", own.start() - 1)
    return None


def _next_own_tag(buffer: bytes, position: int, name: bytes) -> re.Match[bytes] | None:
    search = _own_tag(name).search
    own = search(buffer, position)
    # Most records hold neither mark, and one byte is found far faster than a pattern.
    if own and buffer.find(b"!", position, own.start()) < 0 and buffer.find(b"?", position, own.start()) < 0:
        return own
    while own and (opaque := _OPAQUE_START.search(buffer, position, own.start())):
        end = _opaque_end(buffer, opaque.start())
        if not end:
            return None
        position = end
        if position > own.start():
            own = search(buffer, position)
    return own


@lru_cache(maxsize=16)
def _own_tag(name: bytes) -> re.Pattern[bytes]:
    # The name comes first because it is rarer than `<`, which makes the search three times as fast.
    return re.compile(rb"%s(?=[\s/>])(?:(?<=<%s)|(?<=</%s))" % ((re.escape(name),) * 3))


def _opaque_end(buffer: bytes, start: int) -> int | None:
    for opening, closing in _OPAQUE_ENDS.items():
        if buffer.startswith(opening, start):
            end = buffer.find(closing, start + len(opening))
            return end + len(closing) if end >= 0 else None
    return None
