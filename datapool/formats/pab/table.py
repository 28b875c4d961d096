"""One fixed-width file: its rows, checked against the layout, and where they lie."""

import codecs
import os
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import BinaryIO, NoReturn

from datapool.errors import UnreadableFile
from datapool.formats.pab.layouts import ARTICLES, PAB_1_ARTICLE_WIDTH, Layout
from datapool.phrases import Phrase, say
from datapool.records.places import line_before

STRETCH_BYTES = 256 * 1024
_MAX_ROW_BYTES = 4096
# DOS ends a file with Ctrl-Z.
_BLANK = b" \t\r\n\x1a"
_RETURN = ord("\r")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Table:
    def __init__(self, layout: Layout, name: str, file: BinaryIO, position: int) -> None:
        self.layout, self.name, self._file = layout, name, file
        # Lines say which file they are in.
        self._lines_before = line_before(position)

    def rows(self) -> Iterator[tuple[bytes, int, int]]:
        """Each with its offset and line. A full row after the first needs no close look."""
        offset, width = self._file.seek(0), self.layout.width
        for line, row in enumerate(_rows_in(self._file), 1):
            is_full = row[width:] in (b"\r\n", b"\n") and row[width - 1] != _RETURN
            if (is_full and offset and row[0] not in _BLANK) or self._is_row(row, line):
                yield row, offset, self._lines_before + line
            offset += len(row)

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def runs(self, key: slice, max_bytes: int) -> Iterator[tuple[bytes, bytes, int, int]]:
        """Rows that follow each other with one key: the key, the rows, their offset and their line."""
        counts: dict[bytes, int] = {}
        offset, line, most = 0, 1, max_bytes // self.layout.width
        while stretch := self._whole_lines(offset):
            length = self._full_length(stretch)
            groups = _groups(stretch, key, length)
            # The last may go on, and a record's digest must not depend on where a stretch ends.
            for block, name in groups[:-1] or groups:
                lines = len(block) // length if length else block.count(b"\n")
                if (length and offset and block[0] not in _BLANK) or self._has_rows(block, line):
                    counts[name] = count = counts.get(name, 0) + lines
                    if count > most:
                        self._refuse(
                            line,
                            say(
                                "belongs to a record that is over the limit of {limit:,} bytes.",
                                limit=max_bytes,
                            ),
                        )
                    yield name, block, offset, self._lines_before + line
                offset, line = offset + len(block), line + lines

    def _whole_lines(self, offset: int) -> bytes:
        stretch = self.read(offset, STRETCH_BYTES)
        return stretch if len(stretch) < STRETCH_BYTES else stretch[: stretch.rfind(b"\n") + 1] or stretch

    def _full_length(self, stretch: bytes) -> int:
        """Of each line, if all have the layout's width and one kind of line end. Otherwise 0."""
        width = self.layout.width
        end = b"\r\n" if stretch.startswith(b"\r", width) else b"\n"
        count, rest = divmod(len(stretch), length := width + len(end))
        ends = all(stretch[at::length] == bytes([mark]) * count for at, mark in enumerate(end, width))
        return length if ends and not rest and stretch.count(b"\n") == count else 0

    def _has_rows(self, block: bytes, first_line: int) -> bool:
        rows = enumerate(_rows_in(BytesIO(block)), first_line)
        return sum(self._is_row(row, line) for line, row in rows) > 0

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self._file.fileno(), length, offset)

    def _is_row(self, row: bytes, line: int) -> bool:
        """Editors take the blanks off a line's end, so a short line is whole if it has its line break."""
        content, width = row.rstrip(b"\r\n\x1a"), self.layout.width
        if line == 1 and self.layout is ARTICLES and len(content) == PAB_1_ARTICLE_WIDTH:
            self._refuse(
                line, say("has 375 characters, so this is PAB 1, which is not read. Export PAB 2.0.")
            )
        if (line == 1 and row.startswith(_MARKS)) or (len(content) != width and _is_utf_8(content)):
            self._refuse(line, say("is saved as Unicode, which shifts its columns. Save it as Windows-1252."))
        if len(content) > width and b"\r" in content:
            self._refuse(line, say("ends in a carriage return alone. Save it with LF or CRLF line ends."))
        if not row.strip(_BLANK):
            return False
        if len(content) > width and (len(row) == _MAX_ROW_BYTES or content[width:].strip()):
            self._refuse(
                line, say("is longer than the {width} characters of PAB 2.0. Export it again.", width=width)
            )
        if len(content) < width and not row.endswith(b"\n"):
            self._refuse(
                line,
                say(
                    "stops after {count} of {width} characters, so the file seems to be cut off. Export "
                    "and send it again.",
                    count=len(content),
                    width=width,
                ),
            )
        return True

    def _refuse(self, line: int, problem: Phrase) -> NoReturn:
        raise UnreadableFile(
            say("Line {line} of {name} {problem}", line=line, name=self.name, problem=problem), line
        )


def _rows_in(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.readline, _MAX_ROW_BYTES), b"")


def _groups(stretch: bytes, key: slice, length: int) -> list[tuple[bytes, bytes]]:
    """Lines that follow each other with one key, and that key. With a `length`, they are stepped over."""
    if not length:
        return [(b"".join(rows), name) for name, rows in groupby(_rows_in(BytesIO(stretch)), itemgetter(key))]
    before, name, after = (b".{%d}" % size for size in (key.start, key.stop - key.start, length - key.stop))
    return re.findall(rb"(?s)(%b(%b)%b(?:%b\2%b)*+)" % (before, name, after, before, after), stretch)


def _is_utf_8(content: bytes) -> bool:
    return not content.isascii() and content.decode(errors="ignore").encode() == content
