"""Dates as people write them."""

import re
from datetime import date
from functools import cache, lru_cache

from babel.dates import get_day_names, get_month_names

from datapool.formats.tables.cells import CELL_SEPARATOR, Ambiguous, Reader, as_reader, bare
from datapool.phrases import say

DAY_FIRST, MONTH_FIRST = "day first", "month first"
MAX_LENGTH = 60
# From here on, two digits could be a past year as well as a "for good".
FIRST_DOUBTFUL_YEAR = 70

_LANGUAGES = ("en", "nl", "de", "fr")
_TIME = r"(?:(?:t|,? )\d\d?:\d\d.*|z|[+-]\d\d:\d\d)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_YEAR_LAST = re.compile(rf"(?P<one>\d\d?)(?P<mark>[-/. ]) ?(?P<other>\d\d?)(?P=mark) ?{_YEAR}{_TIME}")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|e)?", r"(?P<month>[^\W\d]{3,})"
_PLAIN = [
    re.compile(pattern + _TIME)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[^\W\d]{3,})[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
        rf"{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
    )
]
_YEAR_LAST_CELL = re.compile(r"(?<![\d./-])\d\d?[-/. ] ?\d\d?[-/. ] ?\d\d(?:\d\d)?")
_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_FIRST_WORD = re.compile(r"([^\W\d]+)\.?,? ")


def date_reader(column: str, date_order: str | None) -> Reader:
    """`column` is all its cells, joined."""
    distinct = CELL_SEPARATOR.join(set(column.split(CELL_SEPARATOR)))
    shown = {order for cell in set(_YEAR_LAST_CELL.findall(distinct)) if (order := _order_shown_by(cell))}

    def read(cell: str) -> date | None:
        try:
            return read_date(cell)
        except Ambiguous as ambiguous:
            # No country writes its dates with points and the month first.
            usual = DAY_FIRST if cell.count(".") > 1 and not shown else None
            day: date = ambiguous.resolve(shown, date_order or usual, say("date order"))
            return day

    return as_reader(lru_cache(maxsize=8192)(read), f"{', '.join(sorted(shown))} {date_order}")


def read_date(cell: str) -> date | None:
    text = " ".join(bare(cell).lower().split())
    if not text.strip("0-./: "):
        return None
    if len(text) > MAX_LENGTH:
        raise ValueError(say("is not a date"))
    if (word := _FIRST_WORD.match(text)) and word[1] in _weekdays() and word[1] not in _months():
        text = text[word.end() :]
    if found := _YEAR_LAST.fullmatch(text):
        one, other = int(found["one"]), int(found["other"])
        if one == other or max(one, other) > 12:
            return _day(found["year"], min(one, other), max(one, other))
        raise Ambiguous(
            {DAY_FIRST: _day(found["year"], other, one), MONTH_FIRST: _day(found["year"], one, other)}
        )
    for pattern in _PLAIN:
        if found := pattern.fullmatch(text):
            month = found["month"]
            if month.isdecimal() or month in _months():
                return _day(found["year"], _months().get(month) or int(month), int(found["day"]))
    if _SERIAL.fullmatch(text):
        raise ValueError(say("is a spreadsheet's count of days: format its column as dates"))
    raise ValueError(say("is not a date"))


def _day(year: str, month: int, day: int) -> date:
    if len(year) == 2 and int(year) >= FIRST_DOUBTFUL_YEAR:
        raise ValueError(say("can be in 19{year} or 20{year}: write the year in full", year=year))
    try:
        return date(int(year) + (2000 if len(year) == 2 else 0), month, day)
    except ValueError:
        raise ValueError(say("is not a day of the calendar")) from None


def _order_shown_by(cell: str) -> str | None:
    try:
        day = read_date(cell)
    except ValueError:
        return None
    if not day or day.day <= 12:
        return None
    return DAY_FIRST if cell.startswith(str(day.day)) else MONTH_FIRST


@cache
def _months() -> dict[str, int]:
    """By their names, and by each beginning of a name that only one month has."""
    meanings: dict[str, set[int]] = {"mrz": {3}, "maerz": {3}, "mrt": {3}}
    for language in _LANGUAGES:
        for number, name in get_month_names("wide", locale=language).items():
            for spelling in (name.lower(), name.lower().translate(str.maketrans("éûä", "eua"))):
                for length in range(3, len(spelling) + 1):
                    meanings.setdefault(spelling[:length], set()).add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


@cache
def _weekdays() -> set[str]:
    return {
        name.lower().rstrip(".")
        for language in _LANGUAGES
        for names in (get_day_names("wide", locale=language), get_day_names("abbreviated", locale=language))
        for name in names.values()
    }
