"""What a standard allows in each place, and fitting a tree of dicts, lists and texts to that.

A shape returns the value as it may be written, and notes what it changed. If nothing of the value can be
written it raises Misfit. Then the value is left out, and with it whatever requires it.
"""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

from datapool.records.values import MAX_DECIMAL_LENGTH, spell

type Node = dict[str, Any]
# Of an XML element that has attributes.
TEXT = "#text"

_DECIMAL = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_ROUNDING = Context(3 * MAX_DECIMAL_LENGTH, ROUND_HALF_UP)


class Note(NamedTuple):
    place: str
    value: Any
    remark: str


type Shape = Callable[[Any, list[Note]], Any]


class Misfit(Exception):
    def __init__(self, problem: str, place: str = "") -> None:
        self.problem, self.place = problem, place

    def __str__(self) -> str:
        return f"{self.place or 'it'} {self.problem}"


class Required(NamedTuple):
    """Without it, its group is left out."""

    shape: Shape


class Vital(NamedTuple):
    """It may be absent. But if it is given and does not fit, its group would mean something else."""

    shape: Shape


class Group:
    """The members in the standard's order."""

    def __init__(self, members: Mapping[str, Shape | Required | Vital]) -> None:
        self.members = {
            name: one.shape if isinstance(one, Required | Vital) else one for name, one in members.items()
        }
        self._required = {name for name, one in members.items() if isinstance(one, Required)}
        self._vital = {name for name, one in members.items() if isinstance(one, Vital)}

    def __call__(self, node: Any, notes: list[Note]) -> Node:
        if type(node) is not dict:
            node = {TEXT: node}
        fitted = {}
        for name, shape in self.members.items():
            if name in node:
                if present(value := self._fit(name, shape, node[name], notes)):
                    fitted[name] = value
            elif name in self._required:
                raise Misfit("is required, and has no value", _place(name))
        if len(fitted) < len(node):
            notes += (no_place(name, node[name]) for name in node if name not in self.members)
        return fitted

    def _fit(self, name: str, shape: Shape, value: Any, notes: list[Note]) -> Any:
        known = len(notes)
        try:
            value = shape(value, notes)
        except Misfit as misfit:
            if name in self._required or name in self._vital:
                raise Misfit(misfit.problem, misfit.place or _place(name)) from None
            notes[known:], value = [left_out("", value, misfit)], None
        for index in range(known, len(notes)):
            notes[index] = notes[index]._replace(place=notes[index].place or _place(name))
        return value


def _place(name: str) -> str:
    return "" if name == TEXT else name


def left_out(place: str, value: Any, why: object) -> Note:
    return Note(place, value, f"is left out: {why}")


def no_place(place: str, value: Any) -> Note:
    return left_out(place, value, "the format has no place for it")


def present(value: Any) -> bool:
    return bool(value) or value == 0


def node(**members: Any) -> Node:
    """Without those that have no value."""
    return {name: value for name, value in members.items() if value or value == 0}


def many(shape: Shape) -> Shape:
    """Those that fit. If none does, the list itself is a misfit."""

    def fit(given: Any, notes: list[Note]) -> list[Any]:
        fitted, last = [], None
        for item in given if type(given) is list else [given]:
            known = len(notes)
            try:
                fitted.append(shape(item, notes))
            except Misfit as misfit:
                notes[known:], last = [left_out("", item, misfit)], misfit
        if last and not fitted:
            raise last
        return fitted

    return fit


def exactly(shape: Shape) -> Shape:
    """Whole and unchanged, or not at all."""

    def fit(given: Any, _: list[Note]) -> Any:
        notes: list[Note] = []
        fitted = shape(given, notes)
        if notes:
            raise Misfit("does not fit the format as it is", notes[0].place)
        return fitted

    return fit


def either(shape: Shape, *alternatives: Collection[str]) -> Shape:
    """For a group whose members come from only one of the alternatives."""

    def fit(given: Any, notes: list[Note]) -> Any:
        fitted = shape(given, notes)
        if sum(not fitted.keys().isdisjoint(names) for names in alternatives) > 1:
            raise Misfit("has values that exclude each other")
        return fitted

    return fit


def _checked(fits: Callable[[str], object], problem: str) -> Shape:
    def fit(given: Any, _: list[Note]) -> Any:
        if type(given) is not str or not fits(given):
            raise Misfit(problem)
        return given

    return fit


def code(longest: int, shortest: int = 1) -> Shape:
    """Cut short, a code or a name would be another one."""
    span = f"is longer than {longest}" if shortest == 1 else f"does not have {shortest} to {longest}"
    return _checked(lambda given: shortest <= len(given) <= longest, f"{span} characters")


def one_of(codes: str | Collection[str]) -> Shape:
    listed = frozenset(codes.split() if isinstance(codes, str) else codes)
    return _checked(listed.__contains__, "is not in the format's code list")


def like(pattern: str, what: str) -> Shape:
    return _checked(re.compile(pattern).fullmatch, f"is not {what}")


def prose(longest: int) -> Shape:
    whole = code(longest)

    def fit(given: Any, notes: list[Note]) -> Any:
        if type(given) is str and len(given) > longest:
            notes.append(Note("", given, f"is cut to {longest} characters"))
            return given[: longest - 1].rstrip() + "…"
        return whole(given, notes)

    return fit


def number(
    digits: int = MAX_DECIMAL_LENGTH, decimals: int = MAX_DECIMAL_LENGTH, least: int | None = 0
) -> Shape:
    """With at most so many `digits` before the point."""

    def fit(given: Any, notes: list[Note]) -> str:
        if not _DECIMAL.fullmatch(text := str(given)):
            raise Misfit("is not a number")
        if len(text.partition(".")[2]) > decimals:
            text = spell(_ROUNDING.quantize(Decimal(text), Decimal(10) ** -decimals))
            if text == "0":
                raise Misfit("would be rounded to zero")
            notes.append(Note("", given, f"is rounded to {decimals} decimals"))
        if len(text.lstrip("-").partition(".")[0]) > digits:
            raise Misfit(f"has more than {digits} digits")
        if least is not None and float(text) < least:
            raise Misfit(f"is below {least}")
        return text

    return fit


def _is_day(given: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(given).isoformat() == given
    return False


DAY = _checked(_is_day, "is not a date")
