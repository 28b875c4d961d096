"""One fixed-width file: its rows, checked against the layout, and where they lie."""

import codecs
import os
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import BinaryIO, NamedTuple, NoReturn

from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.pab.layouts import ARTICLES, PAB_1_ARTICLE_WIDTH, Layout
from datapool.phrases import Phrase, say
from datapool.records.places import line_before

_MAX_ROW_BYTES = 4096
# DOS ends a file with Ctrl-Z.
_BLANK = b" \t\r\n\x1a"
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Run(NamedTuple):
    """Rows that follow each other and belong to one record."""

    offset: int
    length: int
    line: int
    digest: bytes


class Table:
    def __init__(self, layout: Layout, name: str, file: BinaryIO, position: int) -> None:
        self.layout, self.name, self._file = layout, name, file
        # Lines say which file they are in.
        self._lines_before = line_before(position)

    def rows(self) -> Iterator[tuple[bytes, int, int]]:
        """Each with its offset and line."""
        offset = 0
        for line, row in enumerate(self._raw_rows(), 1):
            if self._is_row(row, line):
                yield row, offset, self._lines_before + line
            offset += len(row)

    def runs(self, key: slice, max_bytes: int) -> dict[bytes, list[Run]]:
        """The rows of each record, which need not lie together."""
        found: dict[bytes, list[Run]] = {}
        offset, line, most = 0, 1, max_bytes // self.layout.width
        counts: dict[bytes, int] = {}
        for name, group in groupby(self._raw_rows(), itemgetter(key)):
            rows = list(islice(group, most + 1))
            block = b"".join(rows)
            # Rows as long as a full first one need no look of their own.
            even = len(set(map(len, rows))) == 1 and len(rows[0].rstrip(b"\r\n")) == self.layout.width
            looked_at = enumerate(rows[:1] if even else rows, line)
            if sum(self._is_row(row, own) for own, row in looked_at):
                counts[name] = counts.get(name, 0) + len(rows)
                if counts[name] > most:
                    self._refuse(
                        line,
                        say(
                            "belongs to a record that is over the limit of {limit:,} bytes.", limit=max_bytes
                        ),
                    )
                run = Run(offset, len(block), self._lines_before + line, xxh3_128_digest(block))
                found.setdefault(name, []).append(run)
            offset, line = offset + len(block), line + len(rows)
        return found

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self._file.fileno(), length, offset)

    def _raw_rows(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(partial(self._file.readline, _MAX_ROW_BYTES), b"")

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


def _is_utf_8(content: bytes) -> bool:
    return not content.isascii() and content.decode(errors="ignore").encode() == content
