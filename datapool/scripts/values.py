"""What scripts work with, and how one type is taken for another."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from datapool.errors import PoolError
from datapool.phrases import Phrase, phrase_of, say
from datapool.records import values

type Value = str | Decimal | date | bool | list[Value] | None

MAX_TEXT_LENGTH = 100_000
MAX_LIST_LENGTH = 1_000
DIGITS = 28
# It overflows where whole numbers would lose digits.
ARITHMETIC = Context(prec=DIGITS, Emax=DIGITS - 1, Emin=-DIGITS, rounding=ROUND_HALF_UP)

_SHOWN_LENGTH = 60
_POINT_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)


class ScriptError(PoolError):
    """Raised with a phrase that is a whole clause, without a full stop."""


def is_empty(value: Value) -> bool:
    """Zero and false are values."""
    return not value and not isinstance(value, Decimal | bool)


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return values.spell(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return joined(", ", [as_text(item) for item in value])
    return value.isoformat() if value else ""


def joined(separator: str, texts: list[str]) -> str:
    limit_text(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
    return separator.join(texts)


def limit_text(length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise ScriptError(say("a text would be longer than {limit} characters", limit=MAX_TEXT_LENGTH))


def as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [] if is_empty(value) else [value]


def as_number(value: Value) -> Decimal:
    if isinstance(value, Decimal):
        return value
    number = number_in(value) if isinstance(value, str) else None
    if number is None:
        raise misfit(value, say("is not a number"))
    return number


def number_in(text: str) -> Decimal | None:
    """None if it is no number. One that can be read in two ways is refused."""
    if len(text := text.strip()) > values.MAX_DECIMAL_LENGTH:
        return None
    if _POINT_OR_THOUSANDS.fullmatch(text):
        raise ScriptError(
            say(
                '"{value}" can have decimals or thousands: give its decimal sign, as in number(text, ",")',
                value=text,
            )
        )
    try:
        spelt = values.decimal(text)
    except ValueError:
        return None
    return Decimal(spelt) if spelt else None


def as_whole(value: Value) -> int:
    number = as_number(value)
    if number != int(number):
        raise misfit(value, say("is not a whole number"))
    return int(number)


def as_date(value: Value) -> date:
    if isinstance(value, date):
        return value
    text = as_text(value)
    try:
        day = values.first_day(text) if len(text) < _SHOWN_LENGTH else None
    except ValueError as problem:
        raise misfit(value, phrase_of(problem)) from None
    # A year or a month alone is no day.
    if not day or day != values.last_day(text):
        raise misfit(value, say("is not a date written as YYYY-MM-DD"))
    return day


def as_boolean(value: Value) -> bool:
    text = as_text(value).strip().lower()
    if text not in ("true", "false", "1", "0"):
        raise misfit(value, say("is neither true nor false"))
    return text in ("true", "1")


def misfit(value: Value, problem: Phrase) -> ScriptError:
    return ScriptError(say('"{value}" {problem}', value=shown(value), problem=problem))


def shown(value: Value) -> str:
    text = as_text(value)
    return text if len(text) <= _SHOWN_LENGTH else text[:_SHOWN_LENGTH] + "…"
