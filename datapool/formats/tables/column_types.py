"""A column's type, going by a sample of its cells."""

import re
from collections.abc import Callable

from datapool.formats.tables.cells import Ambiguous, read_boolean
from datapool.formats.tables.dates import read_date
from datapool.formats.tables.layout import Column, ColumnType
from datapool.formats.tables.numbers import read_number

# Of the values that may be "on request" and the like.
STRAY_SHARE = 0.25
MAX_TRIED = 200

_READERS: dict[ColumnType, Callable[[str], object]] = {
    "number": read_number,
    "date": read_date,
    "boolean": read_boolean,
}
# Leading zeros, the length of a GTIN, or what a spreadsheet has made of that.
_CODE = re.compile(
    r"""['="]*(0\d+|\d{8,}(\.0)?|\d{1,3}([.,\s]\d{3}){3,}|\d([.,]\d+)?E\+[1-9]\d|\d+E\d+)"?""", re.IGNORECASE
)
_DIGIT = re.compile(r"\d")
_COMPACT_DATE = re.compile(r"(19|20)\d{6}|9999\d{4}")


def typed_column(name: str, cells: list[str], stored: ColumnType | None = None) -> Column:
    """The stored type holds for as long as the values allow, since the user may have chosen it."""
    filled = [cell for cell in cells if cell.strip() not in ("", "-")]
    if not filled:
        return Column(name, stored or "text", blank=True)
    if stored and stored != "text" and _share(filled, stored) > 0.5:
        return Column(name, stored)
    found = _type_of(filled)
    # Codes can all happen to be whole numbers.
    if stored == "text" and all(cell.strip().isdigit() for cell in filled):
        return Column(name, stored)
    return Column(name, found)


def _type_of(filled: list[str]) -> ColumnType:
    texts = {cell.strip() for cell in filled}
    whole = {text for text in texts if text.isdigit()}
    if whole != texts and _share(filled, "boolean") == 1:
        return "boolean"
    dated = all(map(_COMPACT_DATE.fullmatch, whole - {"0"})) and texts != {"0"}
    if dated and _share(filled, "date") >= 1 - STRAY_SHARE:
        return "date"
    if any(map(_CODE.fullmatch, texts)) or _share(filled, "number") < 1 - STRAY_SHARE:
        return "text"
    # Among whole numbers, `A100` is no stray but shows that they are codes.
    others = [text for text in texts - whole if _DIGIT.search(text)]
    return "number" if not others or _share(others, "number") > 0 else "text"


def _share(cells: list[str], type: ColumnType) -> float:
    """Of the cells that can be read so."""
    some = cells[:: len(cells) // MAX_TRIED + 1]
    readable = {cell: _reads(_READERS[type], cell) for cell in set(some)}
    return sum(readable[cell] for cell in some) / len(some)


def _reads(read: Callable[[str], object], cell: str) -> bool:
    try:
        read(cell)
    except ValueError as problem:
        return isinstance(problem, Ambiguous)
    return True
