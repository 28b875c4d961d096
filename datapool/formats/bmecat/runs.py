"""Cut a large file on all cores.

Each core starts in the midst of the file, at what looks like a record, and cuts the records that follow.
That may have been inside a comment, so a run counts only if the cut from the top arrives at its start.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.bmecat.cutter import Span, Unfinished, cut
from datapool.formats.delivery import Piece
from datapool.formats.packing import pack, unpack_list
from datapool.parallel import in_order
from datapool.records import values
from datapool.settings import Settings

SEGMENT_BYTES = 16 * 1024**2

# The usual spelling of a record's number. Any other is left to the parser.
_PLAIN_KEY = re.compile(
    rb"""<[^>"']*+(?:"[^"]*+"[^>"']*+)*+>\s*+<(?:\w++:)?SUPPLIER_[PA]ID(?: type="\w*")?>"""
    rb"""(<!\[CDATA\[)?([^<&\]\x00-\x1f\x7f-\xff]++)(?(1)\]\]>)</"""
)


class _Run(NamedTuple):
    """Records with nothing between them. Their lines count from the first one's."""

    offset: int
    # Packed, they pass between processes several times as fast as pickled.
    pieces: bytes
    next_offset: int
    next_line: int


def cut_into_pieces(path: Path, file: BinaryIO, settings: Settings) -> Iterator[list[Piece] | Span]:
    """The file in order: records, and whatever lies between them."""
    runs = _runs(path, settings)
    spans = cut(file, settings.max_record_bytes)
    while span := next(spans, None):
        kind, source, offset, line = span
        if kind != "record":
            yield span
        elif run := runs.pop(offset, None):
            pieces = unpack_list(run.pieces)
            for piece in pieces:
                piece.line += line
            yield pieces
            spans = cut(file, settings.max_record_bytes, run.next_offset, line + run.next_line)
        else:
            yield [_describe(source, offset, line)]


def _runs(path: Path, settings: Settings) -> dict[int, _Run]:
    starts = range(0, path.stat().st_size, SEGMENT_BYTES)
    if settings.cores == 1 or len(starts) < 2:
        return {}
    found = in_order(
        lambda start, _: _run_from(path, start, settings.max_record_bytes), starts, settings.cores
    )
    return {run.offset: run for run in found if run}


def _run_from(path: Path, start: int, max_record_bytes: int) -> _Run | None:
    """Any fault is left for the cut from the top, which knows whether it is one."""
    pieces: list[Piece] = []
    first_line = 0
    with path.open("rb") as file, suppress(UnreadableFile, Unfinished):
        for kind, source, offset, line in cut(file, max_record_bytes, start):
            if offset >= start + SEGMENT_BYTES or (pieces and kind != "record"):
                return _Run(pieces[0].offset, pack(pieces), offset, line - first_line) if pieces else None
            if kind == "record":
                first_line = first_line or line
                pieces.append(_describe(source, offset, line - first_line))
    return None


def _describe(source: bytes, offset: int, line: int) -> Piece:
    plain = _PLAIN_KEY.match(source)
    return Piece(plain and values.code(plain[2].decode()), line, offset, len(source), xxh3_128_digest(source))
