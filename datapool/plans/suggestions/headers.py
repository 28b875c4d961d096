"""What a header says of its column."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from datapool.records.words import words

_MAX_WORDS = 12
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")


class Sense(NamedTuple):
    meaning: str
    vague: bool
    # Those in which the words mean this. None of them for a word such as EAN.
    languages: frozenset[str]


class Header(NamedTuple):
    meaning: str | None = None
    vague: bool = False
    spoken_in: frozenset[str] = frozenset()
    # The rest is what its end adds, as in `Name (DE)`, `Weight g`, `Image 2` and `Price incl. VAT`.
    language: str | None = None
    unit: str | None = None
    number: int = 0
    endings: frozenset[str] = frozenset()


def read_header(name: str) -> Header:
    """A nested column goes by the longest end of its path that means something."""
    path = name.split("/")
    for start in range(max(0, len(path) - 3), len(path)):
        header = _read(_words(" ".join(path[start:]))[:_MAX_WORDS])
        if header.meaning and not (start and _needs_its_context(header)):
            return header
    return Header()


def _needs_its_context(header: Header) -> bool:
    """`supplier/name` is no product's name, and `packaging/weight` not its weight."""
    return header.vague or header.meaning == "description" or bool(header.unit)


def _read(parts: list[str]) -> Header:
    header = Header()
    while parts:
        if sense := _senses().get("".join(parts)):
            return header._replace(meaning=sense.meaning, vague=sense.vague, spoken_in=sense.languages)
        if ending := term("endings", "".join(parts[-2:])) if parts[2:] else None:
            header, parts = header._replace(endings=header.endings | {ending}), parts[:-2]
            continue
        *parts, last = parts
        if ending := term("endings", last):
            header = header._replace(endings=header.endings | {ending})
        elif unit := term("units", last):
            header = header._replace(unit=unit)
        elif language := term("languages", last):
            header = header._replace(language=language)
        elif last.isdecimal():
            header = header._replace(number=int(last))
        else:
            break
    return Header()


def term(vocabulary: str, text: str) -> str | None:
    """What the text stands for in one of the smaller lists, such as `units`."""
    return _terms(vocabulary).get(key_of(text))


def mentions(stem_list: str, text: str) -> bool:
    spaced = f" {' '.join(_words(text))} "
    return any(stem in spaced for stem in _vocabularies()["stems"][stem_list])


def key_of(text: str) -> str:
    return "".join(words(text))


def _words(text: str) -> list[str]:
    return list(words(_HUMPS.sub(" ", text)))


@cache
def _vocabularies() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("header_words.toml").read_text(encoding="utf-8"))


@cache
def _terms(vocabulary: str) -> dict[str, str]:
    listed: dict[str, str] = _vocabularies()[vocabulary]
    return {key_of(text): name for name, texts in listed.items() for text in texts.split(",")}


@cache
def _senses() -> dict[str, Sense]:
    senses: dict[str, Sense] = {}
    for meaning, by_language in _vocabularies()["meanings"].items():
        for language, texts in by_language.items():
            for text in texts.split(","):
                sense = senses.setdefault(key_of(text), Sense(meaning, "?" in text, frozenset()))
                senses[key_of(text)] = sense._replace(languages=sense.languages | {language} - {"any"})
    return senses
