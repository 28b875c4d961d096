"""CSV as RFC 4180 has it, in UTF-8. It has one table, so a record's lists are JSON in a cell."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from datapool.exports.content import Content
from datapool.exports.losses import Losses
from datapool.exports.selections import OwnColumn
from datapool.exports.tables.rows import Column, chosen_columns, columns_named, flat_columns, rows

_BLOCK = 64 * 1024
# A spreadsheet that expects another separator than the comma ignores our quotes, and starts a cell here.
_BEFORE_A_FORMULA = re.compile(r'[;\t\r\n](?=[ "]*[=+@-])')


def write(content: Content, own: Sequence[OwnColumn], losses: Losses) -> Iterator[bytes]:
    columns = (
        chosen_columns(content, own) if own else columns_named(flat_columns(content), content.attributes)
    )
    # Without the mark, Excel takes it for the computer's own encoding.
    text = io.StringIO("\N{BYTE ORDER MARK}")
    text.seek(1)
    writer = csv.writer(text)
    writer.writerow([as_text(one.name) for one in columns])
    for row in rows(content, losses, complete=not own):
        cells = [_cell(one, value) if (value := one.read(row)) is not None else "" for one in columns]
        if str(cells[0]).startswith("-"):
            text.write(_with_quoted_texts(cells))
        else:
            writer.writerow(cells)
        if text.tell() > _BLOCK:
            yield text.getvalue().encode()
            text.truncate(text.seek(0))
    yield text.getvalue().encode()


def _cell(column: Column, value: Any) -> Any:
    if type(value) is bool:
        return "true" if value else "false"
    return value if column.type == "number" and _is_number(value) else as_text(str(value))


def _with_quoted_texts(cells: list[Any]) -> str:
    """To a spreadsheet that expects semicolons the line is one cell, and a formula runs nothing in quotes.

    The csv module would quote empty cells too, which a database then no longer takes for null.
    """
    quoted = (one if not one or _is_number(one) else '"{}"'.format(one.replace('"', '""')) for one in cells)
    return ",".join(map(str, quoted)) + "\r\n"


def _is_number(value: Any) -> bool:
    """Two suppliers can give one attribute different types."""
    return str(value).removeprefix("-").replace(".", "", 1).isdecimal()


def as_text(text: str) -> str:
    """Keeps a spreadsheet from running it, or any part of it, as a formula."""
    text = _BEFORE_A_FORMULA.sub(_harmless, text)
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def _harmless(separator: re.Match[str]) -> str:
    """Both look the same to a reader, and an upload undoes them: the first is a semicolon in NFC."""
    return "\N{GREEK QUESTION MARK}" if separator[0] == ";" else f"{separator[0]}\N{NO-BREAK SPACE}"
