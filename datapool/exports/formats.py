"""The five formats, and one file in any of them."""

import zipfile
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import msgspec

from datapool.consumers.changes import Snapshot
from datapool.errors import Conflict, PoolError
from datapool.exports import bmecat, xchange
from datapool.exports.catalogues import Catalogue, catalogues
from datapool.exports.content import Content
from datapool.exports.losses import Losses
from datapool.exports.selections import FormatName, OwnColumn, Selection, selected
from datapool.exports.tables import csv, xlsx
from datapool.exports.tables.rows import columns_named
from datapool.records.model import Kind

_BLOCK = 256 * 1024


class Format(NamedTuple):
    title: str
    suffix: str
    media_type: str


class Standard(NamedTuple):
    write: Callable[[Catalogue, Losses], Iterator[bytes]]
    relations_name: Kind


FORMATS: dict[FormatName, Format] = {
    "xlsx": Format(
        "Excel (XLSX)", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    ),
    "csv": Format("CSV", "csv", "text/csv"),
    "jsonl": Format("JSON Lines", "jsonl", "application/jsonl"),
    "bmecat": Format("ETIM BMEcat 5.0", "xml", "application/xml"),
    "xchange": Format("ETIM xChange 2.0", "json", "application/json"),
}
TABLES: dict[FormatName, Callable[[Content, Sequence[OwnColumn], Losses], Iterator[bytes]]] = {
    "csv": csv.write,
    "xlsx": xlsx.write,
}
STANDARDS = {"bmecat": Standard(bmecat.write, "article"), "xchange": Standard(xchange.write, "product")}


def check(selection: Selection) -> None:
    if selection.columns and selection.format not in TABLES:
        raise PoolError("Own columns are for CSV and XLSX. Choose one of those, or leave the columns empty.")
    columns_named([one.source for one in selection.columns])
    headings = [one.heading or one.source for one in selection.columns]
    if repeated := [one for one in headings if headings.count(one) > 1]:
        raise PoolError(f"Two columns are called {repeated[0]}. Give each its own name.")


def format_of(selection: Selection) -> Format:
    """A standard's file has one supplier, so any other selection is an archive of such files."""
    own = FORMATS[selection.format]
    return Format(own.title, "zip", "application/zip") if _is_archive(selection) else own


def _is_archive(selection: Selection) -> bool:
    return selection.format in STANDARDS and len(selection.suppliers) != 1


def content_of(now: Snapshot, selection: Selection) -> Content:
    return Content(now, selected(now.actor, selection, as_rows=selection.format in TABLES))


def blocks(content: Content, selection: Selection, losses: Losses) -> Generator[bytes]:
    """The file. A standard's raises `Conflict` before its first block if it could hold no record."""
    if selection.format in TABLES:
        parts = TABLES[selection.format](content, selection.columns, losses)
    elif _is_archive(selection):
        parts = _archive(_files(content, selection, losses))
    elif selection.format in STANDARDS:
        parts = _only_file(_files(content, selection, losses), FORMATS[selection.format], losses)
    else:
        parts = _json_lines(content)
    block = bytearray()
    for part in parts:
        block += part
        if len(block) >= _BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _json_lines(content: Content) -> Iterator[bytes]:
    for gone in content.removals or ():
        yield msgspec.json.encode(gone._asdict() | {"change": "removed"}) + b"\n"
    yield from (record.json() + b"\n" for record in content.records())


def _files(content: Content, selection: Selection, losses: Losses) -> Iterator[tuple[str, Iterator[bytes]]]:
    standard = STANDARDS[selection.format]
    for catalogue in catalogues(content, standard.relations_name):
        losses.supplier = catalogue.heading.code
        parts = standard.write(catalogue, losses)
        if first := next(parts, None):
            yield f"{catalogue.heading.code}.{FORMATS[selection.format].suffix}", chain([first], parts)


def _only_file(
    files: Iterator[tuple[str, Iterator[bytes]]], format: Format, losses: Losses
) -> Iterator[bytes]:
    for _, parts in files:
        yield from parts
        return
    why = f"None has all that it requires: {losses.first_record}" if losses.records else "There is none"
    raise Conflict(f"A file in {format.title} needs at least one record. {why}.")


class _Pipe:
    """Takes what `zipfile` writes. Since it cannot seek, nothing is written twice."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.parts.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


def _archive(files: Iterator[tuple[str, Iterator[bytes]]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in files:
            with archive.open(name, "w", force_zip64=True) as member:
                for part in parts:
                    member.write(part)
                    yield from pipe.parts
                    pipe.parts.clear()
    yield from pipe.parts
