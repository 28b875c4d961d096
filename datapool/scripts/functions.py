"""The functions that scripts can call."""

import calendar
import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import partial, reduce
from inspect import signature
from typing import Any, NamedTuple

from datapool.phrases import mark, say
from datapool.scripts.operators import alike
from datapool.scripts.values import (
    ARITHMETIC,
    MAX_LIST_LENGTH,
    ScriptError,
    Value,
    as_date,
    as_list,
    as_number,
    as_text,
    as_whole,
    is_empty,
    joined,
    limit_text,
    misfit,
)

MAX_PLACES = 12

_DATE_PARTS = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d"}
_DATE_PART = re.compile("|".join(_DATE_PARTS), re.IGNORECASE)
_MAX_PATTERN_LENGTH = 40


class Function(NamedTuple):
    usage: str
    help: str
    # None for those that the compiler provides, from the script's names and its world.
    call: Callable[..., Value] | None = None

    def takes(self, count: int) -> bool:
        if not self.call:
            return count == len(re.findall(r"\w+", self.usage)) - 1
        try:
            signature(self.call).bind(*range(count))
        except TypeError:
            return False
        return True


FUNCTIONS: dict[str, Function] = {}


def _offer(usage: str, explanation: str, call: Callable[..., Value] | None = None) -> None:
    FUNCTIONS[usage.partition("(")[0]] = Function(usage, explanation, call)


def _offered[Call: Callable[..., Value]](usage: str, explanation: str) -> Callable[[Call], Call]:
    def register(call: Call) -> Call:
        _offer(usage, explanation, call)
        return call

    return register


def _of(convert: Callable[[Value], Any], call: Callable[[Any], Value]) -> Callable[[Value], Value]:
    return lambda value: None if is_empty(value) else call(convert(value))


def _count(value: Value) -> int:
    count = as_whole(value)
    if count < 0:
        raise misfit(value, say("is below zero"))
    return count


def _filled(values: tuple[Value, ...]) -> list[Value]:
    return [item for value in values for item in as_list(value) if not is_empty(item)]


_offer('column("name")', mark("The column or field with exactly this name"))
_offer("is_empty(value)", mark("Whether there is no value. Zero and false are values"), is_empty)


@_offered("first_filled(a, b, …)", mark("The first value that is not empty"))
def _first_filled(first: Value, *others: Value) -> Value:
    return next((value for value in (first, *others) if not is_empty(value)), None)


# Text

_offer("text(value)", mark("The value as text"), as_text)
_offer("upper(text)", mark("In capitals"), _of(as_text, str.upper))
_offer("lower(text)", mark("In small letters"), _of(as_text, str.lower))
_offer("capitalize(text)", mark("A capital, and then small letters"), _of(as_text, str.capitalize))
_offer("trim(text)", mark("Without spaces at its ends"), _of(as_text, str.strip))
_offer("digits(text)", mark("Only its digits"), _of(as_text, partial(re.compile("[^0-9]+").sub, "")))


@_offered("length(text)", mark("The number of characters, or of a list's items"))
def _length(value: Value) -> Value:
    return Decimal(len(value if isinstance(value, list) else as_text(value)))


@_offered("left(text, count)", mark("The first characters"))
def _left(text: Value, count: Value) -> Value:
    return as_text(text)[: _count(count)]


@_offered("right(text, count)", mark("The last characters"))
def _right(text: Value, count: Value) -> Value:
    return as_text(text)[-_count(count) :] if _count(count) else None


@_offered("mid(text, start, count)", mark("Characters from the middle. The first is number 1"))
def _mid(text: Value, start: Value, count: Value) -> Value:
    if as_whole(start) < 1:
        raise misfit(start, say("is not above zero"))
    return as_text(text)[as_whole(start) - 1 :][: _count(count)]


@_offered("before(text, mark)", mark("What comes before the first mark, or all if there is none"))
def _before(text: Value, sign: Value) -> Value:
    return as_text(text).partition(as_text(sign))[0] if as_text(sign) else text


@_offered("after(text, mark)", mark("What comes after the first mark, or nothing if there is none"))
def _after(text: Value, sign: Value) -> Value:
    return as_text(text).partition(as_text(sign))[2] if as_text(sign) else None


@_offered("replace(text, old, new)", mark("With each old replaced by new"))
def _replace(text: Value, old: Value, new: Value) -> Value:
    text, old, new = as_text(text), as_text(old), as_text(new)
    if not old:
        return text
    limit_text(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


@_offered("pad(text, length)", mark("With zeros in front, up to this length"))
def _pad(text: Value, length: Value) -> Value:
    limit_text(_count(length))
    return None if is_empty(text) else as_text(text).rjust(_count(length), "0")


@_offered("starts_with(text, start)", mark("Whether it starts so. Letter case counts"))
def _starts_with(text: Value, start: Value) -> Value:
    return not is_empty(start) and as_text(text).startswith(as_text(start))


@_offered("ends_with(text, end)", mark("Whether it ends so. Letter case counts"))
def _ends_with(text: Value, end: Value) -> Value:
    return not is_empty(end) and as_text(text).endswith(as_text(end))


# Lists


@_offered("join(separator, a, b, …)", mark("One text of the values and lists that are not empty"))
def _join(separator: Value, first: Value, *others: Value) -> Value:
    return joined(as_text(separator), [as_text(item) for item in _filled((first, *others))])


@_offered("split(text, separator)", mark("A list of the trimmed parts"))
def _split(text: Value, separator: Value) -> Value:
    text, separator = as_text(text), as_text(separator)
    if not text or not separator:
        return as_list(text)
    if text.count(separator) >= MAX_LIST_LENGTH:
        raise ScriptError(say("a list would have more than {limit} items", limit=MAX_LIST_LENGTH))
    return [part.strip() or None for part in text.split(separator)]


@_offered("part(list, position)", mark("One item of a list: 1 is the first, and -1 the last"))
def _part(items: Value, position: Value) -> Value:
    items, place = as_list(items), as_whole(position)
    if not place:
        raise ScriptError(say("a list has no item 0: the first is 1"))
    return items[place - (place > 0)] if abs(place) <= len(items) else None


# Numbers


@_offered('number(text, ",")', mark("The number in a text. Only a text like 1.234 needs its decimal sign"))
def _number(text: Value, decimal_sign: Value = None) -> Value:
    if is_empty(text):
        return None
    if decimal_sign is None or not isinstance(text, str):
        return as_number(text)
    if decimal_sign not in (",", "."):
        raise misfit(decimal_sign, say("is no decimal sign"))
    pattern = rf"([+-]?(?:\d{{0,28}}|[1-9]\d{{0,2}}(?:(?![{decimal_sign}])[., ']\d{{3}}){{1,8}}))"
    found = re.fullmatch(rf"{pattern}(?:[{decimal_sign}](\d{{1,28}}))?", text.strip(), re.ASCII)
    if not found or not re.search(r"\d", text):
        raise misfit(text, say("is not a number"))
    return Decimal(f"{re.sub(r'[^-0-9]', '', found[1])}.{found[2] or 0}")


def _rounded(rounding: str, number: Value, places: Value = Decimal(0)) -> Any:
    if abs(count := as_whole(places)) > MAX_PLACES:
        raise ScriptError(say("a number can be rounded to {limit} places at most", limit=MAX_PLACES))
    if is_empty(number):
        return None
    return as_number(number).quantize(Decimal((0, (1,), -count)), rounding, ARITHMETIC)


_offer("round(number, places)", mark("Rounded, with halves away from zero"), partial(_rounded, ROUND_HALF_UP))
_offer("round_up(number, places)", mark("Rounded up"), partial(_rounded, ROUND_CEILING))
_offer("round_down(number, places)", mark("Rounded down"), partial(_rounded, ROUND_FLOOR))
_offer("abs(number)", mark("Without its sign"), _of(as_number, Decimal.copy_abs))


@_offered(
    'fixed(number, places, ",")', mark("As text with so many decimals, and this decimal sign or a point")
)
def _fixed(number: Value, places: Value, decimal_sign: Value = ".") -> Value:
    rounded = _rounded(ROUND_HALF_UP, number, places)
    return None if rounded is None else _replace(format(rounded, "zf"), ".", decimal_sign)


def _extreme(pick: Callable[..., Any], first: Value, *others: Value) -> Value:
    filled = _filled((first, *others))
    return reduce(lambda left, right: pick(alike(left, right)), filled) if filled else None


_offer("min(a, b, …)", mark("The lowest of the values that are not empty"), partial(_extreme, min))
_offer("max(a, b, …)", mark("The highest of the values that are not empty"), partial(_extreme, max))


@_offered("sum(a, b, …)", mark("The sum of the values that are not empty"))
def _sum(first: Value, *others: Value) -> Value:
    numbers = [as_number(value) for value in _filled((first, *others))]
    return reduce(ARITHMETIC.add, numbers) if numbers else None


# Dates


def _date_format(pattern: Value) -> str:
    text = as_text(pattern)
    if len(text) > _MAX_PATTERN_LENGTH or not _DATE_PART.search(text):
        raise misfit(pattern, say("is no pattern such as DD-MM-YYYY"))
    return _DATE_PART.sub(lambda found: _DATE_PARTS[found[0].upper()], text.replace("%", "%%"))


@_offered('date(text, "DD/MM/YYYY")', mark("The date in a text. YYYY-MM-DD and DD.MM.YYYY need no pattern"))
def _date(text: Value, pattern: Value = None) -> Value:
    if is_empty(text):
        return None
    if pattern is None or isinstance(text, date):
        return as_date(text)
    try:
        return datetime.strptime(as_text(text).strip(), _date_format(pattern)).date()  # noqa: DTZ007
    except ValueError, re.error:
        raise misfit(text, say("is not a date written as {pattern}", pattern=as_text(pattern))) from None


@_offered('format_date(date, "DD-MM-YYYY")', mark("The date as text"))
def _format_date(day: Value, pattern: Value) -> Value:
    return None if is_empty(day) else as_date(day).strftime(_date_format(pattern))


@_offered("add_months(date, count)", mark("So many months later. For days, write date + 14"))
def _add_months(day: Value, count: Value) -> Value:
    if is_empty(day) or is_empty(count):
        return None
    day = as_date(day)
    year, month = divmod(day.year * 12 + day.month - 1 + as_whole(count), 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


_offer("year(date)", mark("Its year"), _of(as_date, lambda day: Decimal(day.year)))
_offer("month(date)", mark("Its month, from 1 to 12"), _of(as_date, lambda day: Decimal(day.month)))
_offer("day(date)", mark("Its day of the month"), _of(as_date, lambda day: Decimal(day.day)))
_offer("today()", mark("The day on which the provision is staged"))

# Other records

_offer(
    'look_up(number, "field")', mark("A field of your published article with this number, or of its product")
)
_offer(
    'look_up_product(number, "field")',
    mark("A field of your published product with this manufacturer's number"),
)
