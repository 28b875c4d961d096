"""Phrases, numbers and dates in the reader's language. That is English, unless a report says otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from babel.dates import format_date
from babel.messages.pofile import read_po

from datapool.phrases import Phrase

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "nl": "Nederlands"}
DUTCH_FILE = Path(__file__).with_name("nl.po")

_DUTCH_SEPARATORS = str.maketrans(",.", ".,")

language = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    earlier = language.set(code)
    try:
        yield
    finally:
        language.reset(earlier)


def translated(text: str | Phrase) -> str:
    """A string is only looked up, and never filled in."""
    if language.get() == ENGLISH:
        return text if isinstance(text, str) else str(text)
    if isinstance(text, str):
        return _dutch().get(text, text)
    return _Filler().vformat(translated(text.template), (), text.values)


def tell(template: str, /, **values: str | int | Phrase | None) -> str:
    """`say`, for what is shown at once."""
    return translated(Phrase(template, values))


def figure(value: float | str, spec: str = "") -> str:
    """A number with the language's decimal and thousands separators."""
    english = format(value, spec)
    return english if language.get() == ENGLISH else english.translate(_DUTCH_SEPARATORS)


def day(value: date) -> str:
    return format_date(value, "d MMM y", language.get())


class _Filler(Formatter):
    """A value with a format is a number. A translation asks with `:n` for nothing but its separators."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Phrase):
            return translated(value)
        if format_spec == "n":
            return figure(str(value))
        return figure(value, format_spec) if format_spec else str(value)


@cache
def _dutch() -> dict[str, str]:
    with DUTCH_FILE.open("rb") as file:
        return {str(one.id): str(one.string) for one in read_po(file) if one.id and one.string}
