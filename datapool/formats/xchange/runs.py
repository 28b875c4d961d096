"""Cut a large file on all cores.

Each core starts in the midst of the file, at what looks like a product, and cuts the products that follow.
That may have been deep in another value, so a run counts only if the cut from the top arrives at its start.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.xchange.cutter import Cut
from datapool.formats.xchange.scanner import Scanner
from datapool.parallel import in_order
from datapool.settings import Settings

SEGMENT_BYTES = 8 * 1024**2

_BEFORE_PRODUCT = re.compile(
    rb'\}\s*+,\s*+(?=\{\s*+"(?:Product(?:Identification|Details|Attachments|Relations)'
    rb'|EtimClassification|Legislation|TradeItem)")'
)


class Run(msgspec.Struct):
    """Products that follow each other in one list. Its lines are counted from anywhere."""

    cut: Cut
    start: int
    first_line: int
    end: int
    last_line: int


# MessagePack passes pieces between processes several times as fast as pickle.
_decode_runs = msgspec.msgpack.Decoder(list[Run]).decode


def cut_ahead(path: Path, settings: Settings) -> Generator[Run]:
    starts = range(0, path.stat().st_size, SEGMENT_BYTES)
    if settings.cores == 1 or len(starts) < 2:
        return

    def work(start: int, _: object) -> bytes:
        return msgspec.msgpack.encode(list(_runs_from(path, start, settings)))

    with closing(in_order(work, starts, settings.cores)) as found:
        for runs in found:
            yield from _decode_runs(runs)


def _runs_from(path: Path, start: int, settings: Settings) -> Iterator[Run]:
    """Any fault is left for the cut from the top, which knows whether it is one."""
    stop = start + SEGMENT_BYTES
    with path.open("rb") as file, suppress(UnreadableFile):
        scanner = Scanner(file, settings, start)
        while scanner.pass_over(_BEFORE_PRODUCT, stop):
            first = scanner.offset, scanner.line
            (cut := Cut()).take(scanner, stop)
            while scanner.offset <= stop and scanner.takes(b","):
                cut.take(scanner, stop)
            yield Run(cut, *first, scanner.offset, scanner.line)
