"""Finds every message that a report can show. As a program, it brings the Dutch file up to date."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

import datapool
from datapool.formats.delivery import ProvisionType
from datapool.provisions.models import SUBJECTS, State
from datapool.provisions.summary import OUTCOMES
from datapool.records import model
from datapool.reports.labels import UNITS, word
from datapool.translations import DUTCH_FILE
from datapool.validators.framework import CHECKS, SEVERITIES

_PACKAGE = Path(datapool.__file__).parent
_MARKERS = ("say", "tell", "mark")


def messages() -> set[str]:
    return {*_in_python(), *_in_templates(), *_declared()}


def _in_python() -> Iterator[str]:
    # In a checkout these two are links, which a search does not follow.
    for folder in (_PACKAGE, _PACKAGE / "validators", _PACKAGE / "reports"):
        for path in folder.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                match node:
                    case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in _MARKERS:
                        yield text


def _in_templates() -> Iterator[str]:
    for path in (_PACKAGE / "templates").rglob("*.*"):
        found = extract_from_file("jinja2.ext:babel_extract", path, {"_": None}, options={"silent": "false"})
        yield from (str(message) for _, message, _, _ in found)


def _declared() -> Iterator[str]:
    """What needs no marking: the checks, the record model's fields, and the names of states and the like."""
    for check in CHECKS.values():
        yield from (check.title, check.remedy, *check.choices, *check.choices.values())
    for part in vars(model).values():
        if isinstance(part, type) and issubclass(part, msgspec.Struct):
            yield from map(word, part.__struct_fields__)
    for kind, outcomes in OUTCOMES.items():
        yield from (kind, *outcomes)
    yield from (state.value for state in State)
    yield from (*SUBJECTS, *SEVERITIES, *SEVERITIES.values(), *get_args(ProvisionType))
    yield from (*model.STATUS_NAMES.values(), *UNITS.values())


def update() -> None:
    """New messages get an empty translation, and those that are gone are dropped."""
    with DUTCH_FILE.open("rb") as file:
        old = read_po(file)
    new = Catalog("nl", header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for text in sorted(messages()):
        new.add(text, known.string if (known := old.get(text)) else "").flags.clear()
    with DUTCH_FILE.open("wb") as file:
        write_po(file, new, width=110)


if __name__ == "__main__":
    update()
