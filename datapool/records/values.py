"""Values as suppliers write them, in their one canonical spelling.

Each function returns None for an absent value, and raises ValueError, saying why, for an unreadable one.
"""

import calendar
import re
import unicodedata
from datetime import date
from decimal import Context, Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_decimal_symbol

from datapool.phrases import say
from datapool.records.model import DecimalText, Language

UNKNOWN_LANGUAGE = "und"
GTIN_LENGTHS = (8, 12, 13, 14)
MAX_DECIMAL_LENGTH = 40
MAX_LANGUAGE_LENGTH = 35

_PLACEHOLDERS = frozenset({"", "-", "0"})
_EXACT = Context(prec=2 * MAX_DECIMAL_LENGTH)
_PLAIN = re.compile(r"(?:0|[1-9]\d{0,15})(?:\.\d{1,15})?", re.ASCII)
_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", re.ASCII)
_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. ']\d{3})+),\d+", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '])\d{3}(\1\d{3})*(\.\d+)?", re.ASCII)
_COMMA_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
_TIME = r"(?:[T Z+-]\d\d?:.*|Z)?"
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})(?:[-/.](?P<m>\d\d?)(?:[-/.](?P<d>\d\d?))?)?" + _TIME)
_COMPACT = re.compile(r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)" + _TIME)
_DAY_FIRST = re.compile(r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})" + _TIME)


def line(text: str) -> str | None:
    # Of all white space, only the space is printable.
    spaced = text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
    return unicodedata.normalize("NFC", spaced) or None


def paragraphs(text: str) -> str | None:
    """Line breaks stay, and the indentation that XML editors add around them goes."""
    if text.isprintable():
        return line(text)
    lines = [" ".join(part.split()) for part in text.strip().splitlines()]
    return unicodedata.normalize("NFC", "\n".join(lines)) or None


def code(text: str) -> str | None:
    is_clean = text.isascii() and (text.isalnum() or (text.isprintable() and " " not in text))
    cleaned = text if is_clean else line(text)
    return None if cleaned in _PLACEHOLDERS else cleaned


def upper_code(text: str) -> str | None:
    return code(text.upper())


def gtin(text: str) -> str | None:
    """14 digits. Anything else is returned as it is, for the GTIN check to judge."""
    digits = text if text.isdigit() else "".join(text.split()).replace("-", "")
    if not digits.strip("0"):
        return None
    return digits.zfill(14) if len(digits) in GTIN_LENGTHS and digits.isdigit() else line(text)


@lru_cache(maxsize=8192)
def decimal(text: str) -> DecimalText | None:
    if _PLAIN.fullmatch(text):
        return text.rstrip("0").removesuffix(".") if "." in text else text
    text = " ".join(text.split())
    if text in ("", "-"):
        return None
    if len(text) > MAX_DECIMAL_LENGTH:
        raise ValueError(say("is too long for a number"))
    if _POINT.fullmatch(text):
        return spell(Decimal(text))
    if _COMMA_OR_THOUSANDS.fullmatch(text):
        raise ValueError(
            say("can mean {decimal} or {whole}", decimal=text.replace(",", "."), whole=text.replace(",", ""))
        )
    if _COMMA.fullmatch(text):
        return spell(Decimal(re.sub("[. ']", "", text).replace(",", ".")))
    if _GROUPED.fullmatch(text):
        return spell(Decimal(re.sub("[, ']", "", text)))
    raise ValueError(say("is not a number"))


def spell(number: Decimal) -> DecimalText:
    return format(number.normalize(_EXACT), "f") if number else "0"


def multiply(left: DecimalText, right: DecimalText) -> DecimalText:
    return spell(_EXACT.multiply(Decimal(left), Decimal(right)))


def positive(text: str) -> DecimalText | None:
    number = decimal(text)
    if number is not None and (number == "0" or number.startswith("-")):
        raise ValueError(say("is not above zero"))
    return number


def whole(text: str) -> int | None:
    number = decimal(text)
    if number and ("." in number or len(number) > 18):
        raise ValueError(say("is not a whole number of at most 18 digits"))
    return int(number) if number else None


@lru_cache(maxsize=8192)
def measure(text: str, language: Language) -> str:
    """A value written for readers of `language`: canonical if it is surely a number, else as it is."""
    if _writes_decimal_commas(language):
        if _COMMA_OR_THOUSANDS.fullmatch(text):
            return spell(Decimal(text.replace(",", ".")))
        if _COMMA_OR_THOUSANDS.fullmatch(text.replace(".", ",")):
            return text
    try:
        # Leading zeros mark a code, and so may a space or an E.
        return text if re.match(r"0\d|.*[ eE]", text) else decimal(text) or text
    except ValueError:
        return text


@lru_cache(maxsize=16384)
def etim_value(text: str) -> str | None:
    cleaned = line(text)
    if cleaned is None or cleaned == "-":
        return None
    if cleaned.lower() in ("true", "false"):
        return cleaned.lower()
    try:
        return decimal(cleaned)
    except ValueError:
        return cleaned


def _writes_decimal_commas(language: Language) -> bool:
    try:
        return get_decimal_symbol(Locale.parse(language)) == ","
    except ValueError, UnknownLocaleError:
        return False


def flag(text: str) -> bool:
    return text.strip().lower() in ("true", "1")


@lru_cache(maxsize=1024)
def first_day(text: str) -> date | None:
    """A date, or the first day of a year or month."""
    return _day(text, last=False)


@lru_cache(maxsize=1024)
def last_day(text: str) -> date | None:
    """A date, or the last day of a year or month."""
    return _day(text, last=True)


def _day(text: str, last: bool) -> date | None:
    if not (text := text.strip()).strip("0-."):
        return None
    found = _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text) or _DAY_FIRST.fullmatch(text)
    if not found:
        raise ValueError(say("is not a date written as YYYY-MM-DD"))
    try:
        year, month = int(found["y"]), int(found["m"] or (12 if last else 1))
        return date(year, month, int(found["d"] or (calendar.monthrange(year, month)[1] if last else 1)))
    except ValueError:
        raise ValueError(say("is not a day of the calendar")) from None


@lru_cache(maxsize=256)
def language(text: str) -> Language:
    """The two-letter code where there is one: `dut`, `NLD` and `nl-NL` are all `nl`."""
    name = re.split("[-_]", text.strip().lower()[:MAX_LANGUAGE_LENGTH])[0]
    return str(get_global("language_aliases").get(name, name)).split("_")[0] or UNKNOWN_LANGUAGE
