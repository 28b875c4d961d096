"""A few partial records as JSON, in the shape that the API gives them: `{"items": [...]}`."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery, Parsed, Piece, ProvisionType
from datapool.formats.nesting import is_deeper
from datapool.formats.partial_json.canonical import Misfit
from datapool.formats.partial_json.record import key_of, read_record
from datapool.formats.steps import one_step
from datapool.phrases import mark, phrase_of, say
from datapool.settings import Settings

MAX_BYTES = 10 * 1024**2
TOO_LARGE = say(
    "JSON records are limited to {limit:,} bytes at a time. Send more as a catalogue file.", limit=MAX_BYTES
)

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:items|next_cursor)"\s*:')
_decode = msgspec.json.Decoder(float_hook=Decimal).decode


class _List(msgspec.Struct, forbid_unknown_fields=True):
    items: list[msgspec.Raw]
    next_cursor: Any = None


def recognises(head: bytes) -> bool:
    return bool(_START.match(head))


@contextmanager
def open_records(
    path: Path, _: Path, overruled: ProvisionType | None, settings: Settings
) -> Iterator[Delivery]:
    if overruled == "complete":
        raise UnreadableFile(say("Partial JSON records are always a mutation. Send them as one."))
    with path.open("rb") as file:
        yield read_records(file.read(MAX_BYTES + 1), settings.max_nesting_depth)


def read_records(content: bytes, max_depth: int) -> Delivery:
    if len(content) > MAX_BYTES:
        raise UnreadableFile(TOO_LARGE)
    pieces, places = [], {}
    offset, line = 0, 1
    for position, source in enumerate(_sources(content, max_depth)):
        start = content.index(source, offset)
        line += content.count(b"\n", offset, start)
        places[start] = f"$.items[{position}]"
        pieces.append(_piece(source, places[start], start, line, max_depth))
        offset, line = start + len(source), line + source.count(b"\n")

    def read(piece: Piece) -> Parsed:
        source = content[piece.offset : piece.offset + piece.length]
        return read_record(_decode(source), places[piece.offset], piece.line)[0], source

    # A product must come before its articles.
    pieces.sort(key=lambda piece: piece.kind != "product")
    kinds = frozenset(piece.kind for piece in pieces if piece.kind)
    return Delivery(mark("JSON records"), "mutation", kinds, {}, pieces, one_step(read))


def _sources(content: bytes, max_depth: int) -> list[bytes]:
    try:
        items = msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=_List).items
    except RecursionError:
        raise UnreadableFile(phrase_of(_too_deep("$.items", max_depth))) from None
    except ValueError as error:
        raise UnreadableFile(
            say('Send UTF-8 JSON of the form {{"items": [records]}}. {error}.', error=str(error))
        ) from None
    if not items:
        raise UnreadableFile(say("$.items holds no records."))
    return list(map(bytes, items))


def _too_deep(place: str, limit: int) -> Misfit:
    return Misfit(place, say("is nested deeper than the limit of {limit} levels", limit=limit))


def _piece(source: bytes, place: str, offset: int, line: int, max_depth: int) -> Piece:
    try:
        # The root and its list lie above a record.
        if is_deeper(source, max_depth - 2):
            raise _too_deep(place, max_depth)
        entry, named = read_record(_decode(source), place, line)
    except Misfit as error:
        raise UnreadableFile(phrase_of(error), line) from None
    except (ValueError, ArithmeticError) as error:
        raise UnreadableFile(
            say("{place} cannot be read as UTF-8 JSON: {error}.", place=place, error=str(error)), line
        ) from None
    # Without a digest, since there are too few to be worth skipping.
    piece = Piece(entry.key, line, offset, len(source), None, "article")
    if entry.product:
        piece.kind, piece.key = "product", key_of(entry.product.record)
        piece.manufacturer = entry.product.record.manufacturer
    elif named:
        piece.product_key, piece.product_gtin = key_of(named), named.gtin
        piece.manufacturer = named.manufacturer
    return piece
