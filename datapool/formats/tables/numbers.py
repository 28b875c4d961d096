"""Numbers as people write them."""

import re
from collections.abc import Callable
from functools import lru_cache

from datapool.formats.tables.cells import CELL_SEPARATOR, NATIVE, Ambiguous, Reader, as_reader, bare, settled
from datapool.phrases import say
from datapool.records import values
from datapool.records.model import DecimalText

_SIGNS = {"€": "EUR", "EURO": "EUR", "£": "GBP", "$": "USD", "US$": "USD", "¥": "JPY", "FR.": "CHF"}
_CODES = ("EUR", "GBP", "USD", "JPY", "CHF", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "CAD", "AUD", "CNY")
_CURRENCIES = _SIGNS | {code: code for code in _CODES}
_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_NAMED_CURRENCY = re.compile(rf"(?<![A-Z])(?:{_CURRENCY})(?![A-Z])")
_DRESSED = re.compile(
    rf"(?P<before>[+-]?) ?(?:{_CURRENCY})? ?(?P<number>.*?)(?:[.,](?:-+|=))?(?P<after>(?<=\d)-)?"
    rf" ?(?:{_CURRENCY}|(?P<percent>%))?"
)
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3}){2,}")
_OTHER_MARK = {".": ",", ",": "."}
_SHAPE = bytes.maketrans(b"23456789", b"11111111")


def number_reader(column: str, decimal_mark: str | None) -> Reader:
    """`column` is all its cells, joined."""
    shown = {mark for shape in _shapes(column) if (mark := _mark_shown_by(shape))}
    is_usual = _usual(settled(shown, decimal_mark))

    def read(cell: str) -> DecimalText | None:
        if usual := is_usual(cell):
            whole, fraction = usual.groups("")
            return f"{whole}.{fraction}" if (fraction := fraction.rstrip("0")) else whole
        try:
            return read_number(cell)
        except Ambiguous as ambiguous:
            number: DecimalText = ambiguous.resolve(shown, decimal_mark, say("decimal mark"))
            return number

    return as_reader(lru_cache(maxsize=32768)(read), f"{''.join(sorted(shown))} {decimal_mark}")


def _usual(mark: str | None) -> Callable[[str], re.Match[str] | None]:
    """The short cut for most prices and measures. Three decimals count only after the column's own mark."""
    before_fraction = rf"[.,](?!\d{{3}}\b)|{re.escape(mark)}" if mark else r"[.,](?!\d{3}\b)"
    number = rf"(0|[1-9]\d{{0,17}})(?:(?:{before_fraction})(\d{{1,12}}))?"
    return re.compile(rf" ?(?:[€£$]\s?)?{number}(?: ?€)? ?", re.ASCII).fullmatch


def read_number(cell: str) -> DecimalText | None:
    """A percentage is a fraction, as it is in a spreadsheet."""
    if cell.startswith(NATIVE):
        return values.decimal(cell)
    number, finish = _undress(cell)
    if two_ways := _TWO_WAYS.fullmatch(number):
        mark = two_ways[1]
        fraction, whole = number.replace(mark, "."), number.replace(mark, "")
        raise Ambiguous({mark: finish(fraction), _OTHER_MARK[mark]: finish(whole)})
    if "E" in number:
        return finish(number.replace(",", "."))
    return finish(number.replace(".", "") if _GROUPED_BY_POINTS.fullmatch(number) else number)


def currencies_in(text: str) -> set[str]:
    """The codes of those that a column or a header names."""
    return {_CURRENCIES[one] for one in _NAMED_CURRENCY.findall(CELL_SEPARATOR.join(_shapes(text)).upper())}


def _undress(cell: str) -> tuple[str, Callable[[str], DecimalText | None]]:
    """The digits with their marks, and what makes the value of them."""
    text = " ".join(bare(cell).split())
    if len(text) > values.MAX_DECIMAL_LENGTH:
        raise ValueError(say("is too long for a number"))
    text = text.upper() if text.isascii() else text.upper().translate(_TYPOGRAPHY)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    dressed = _DRESSED.fullmatch(text)
    assert dressed

    def finish(number: str) -> DecimalText | None:
        value = values.decimal(number)
        return values.multiply(value, "0.01") if value and dressed["percent"] else value

    return (dressed["after"] or "") + dressed["before"] + dressed["number"], finish


def _shapes(column: str) -> set[str]:
    """With all digits but zero alike, even a long column has few different cells."""
    return set(column.encode().translate(_SHAPE).decode().split(CELL_SEPARATOR))


def _mark_shown_by(cell: str) -> str | None:
    if cell.startswith(NATIVE) or not ("." in cell or "," in cell):
        return None
    try:
        read_number(cell)
    except ValueError:
        return None
    marks = [one for one in _undress(cell)[0] if one in _OTHER_MARK]
    if not marks:
        return None
    # A mark that comes twice sets off thousands.
    return marks[-1] if marks.count(marks[-1]) == 1 else _OTHER_MARK[marks[-1]]
