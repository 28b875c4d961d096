"""Binds a plan's columns, fixed values and scripts to functions of a row, and notes what it meets."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from datapool.formats.tables.layout import CONTENTS, ColumnType
from datapool.phrases import Phrase, phrase_of, say
from datapool.plans.columns import Columns, Read, Unusable
from datapool.plans.model import Assignment, TransferPlan
from datapool.plans.places import Place, Problem, Use
from datapool.plans.targets import Target
from datapool.records import values
from datapool.scripts import ScriptError, Value, World, as_text, compile_script
from datapool.scripts.values import as_boolean, as_date, as_list, as_number

# For a key of several columns. White space, to Python: it cannot occur in a cleaned code.
KEY_SEPARATOR = "\x1e"

_AS_TYPE: dict[ColumnType, Callable[[Value], Value]] = {"number": as_number, "date": as_date}


class Step(NamedTuple):
    """Something that is worked out for a row. It raises `Unusable` or `ScriptError`."""

    read: Read
    place: Phrase
    # What it read of a row, for a message.
    inputs: Callable[[Any], str] = lambda _: ""


class Fill(NamedTuple):
    """An assignment that is on."""

    name: str
    step: Step
    target: Target
    only_on_insert: bool
    only_if_filled: bool
    accumulate: bool


class Binder:
    """Each method gives None for what cannot run: it has a problem, or the file lacks a column for it."""

    def __init__(self, transfer_plan: TransferPlan, world: World) -> None:
        self.transfer_plan, self.world = transfer_plan, world
        self.problems: list[Problem] = []
        self.uses: list[Use] = []
        self.missing: list[Use] = []
        # No script reads the date or another record.
        self.is_pure = True

    def object(self, place: Place, message: Phrase) -> None:
        self.problems.append(Problem(*place, message))

    @property
    def faults(self) -> int:
        return len(self.problems) + len(self.missing)

    def fill(self, place: Place, columns: Columns, target: Target, assignment: Assignment) -> Fill | None:
        ways = [assignment.column, assignment.fixed, assignment.script]
        mapping = self.transfer_plan.value_mappings.get(assignment.mapping or "")
        step = None
        if len(ways) - ways.count(None) != 1:
            self.object(place, say("give it a column, a fixed value or a script"))
        elif assignment.mapping and mapping is None:
            self.object(place, say("there is no value mapping {name}", name=assignment.mapping))
        elif assignment.accumulate and not target.is_list:
            self.object(place, say("only a list can accumulate values"))
        else:
            mapped = self._mapped(place, target, mapping or {})
            if assignment.column is not None:
                step = self._column(place, columns, target, assignment.column, mapped)
            elif assignment.script is not None:
                step = self.script(place, columns, assignment.script, _taker(target, mapped))
            else:
                value = self._typed_in(place, target, assignment.fixed or "")
                step = Step(lambda _: value, self._spelt(place))
        restrictions = assignment.only_on_insert, assignment.only_if_filled, assignment.accumulate
        return step and Fill(target.name, step, target, *restrictions)

    def script(
        self, place: Place, columns: Columns, text: str, then: Read = lambda value: value
    ) -> Step | None:
        try:
            script = compile_script(text, columns.types, self.world)
        except ScriptError as error:
            self.object(place, phrase_of(error))
            return None
        self.is_pure &= script.is_pure
        bound = [
            self.reader(place, columns, name, None, Decimal if columns.types[name] == "number" else _as_it_is)
            for name in script.inputs
        ]
        readers = [read for read in bound if read]
        if len(readers) < len(bound):
            return None
        return Step(
            lambda row: then(script([read(row) for read in readers])),
            self._spelt(place),
            lambda row: ", ".join(as_text(read(row)) for read in readers),
        )

    def key(self, place: Place, columns: Columns, names: list[str], spelt: Read = values.code) -> Step | None:
        bound = [self.reader(place, columns, name, "text", spelt) for name in names]
        readers = [read for read in bound if read]
        if len(readers) < len(bound):
            return None

        def composite(row: Any) -> str | None:
            parts = [read(row) or "" for read in readers]
            return KEY_SEPARATOR.join(parts) if any(parts) else None

        return Step(composite if readers[1:] else readers[0], self._spelt(place))

    def reader(
        self, place: Place, columns: Columns, name: str, wanted: ColumnType | None, then: Read
    ) -> Read | None:
        if name not in columns.types:
            self.object(place, say("{record_set} has no column {name}", record_set=columns.name, name=name))
            return None
        read = columns.reader(name, wanted, then)
        if origin := columns.origin(name):
            self.uses.append(use := Use(*origin, place))
            self.missing += [] if read else [use]
        return read

    def _column(
        self, place: Place, columns: Columns, target: Target, name: str, mapped: dict[str, Any]
    ) -> Step | None:
        if name in columns.types and not mapped and not target.takes(columns.types[name]):
            problem = say(
                "column {name} holds {found}, and this takes {wanted}",
                name=name,
                found=CONTENTS[columns.types[name]],
                wanted=CONTENTS[target.type],
            )
            self.object(place, problem)
            return None
        try:
            read = self.reader(place, columns, name, target.type, _cleaner(target))
        except ValueError as problem:
            self.object(place, say('"{value}" {problem}', value=name, problem=phrase_of(problem)))
            return None
        if not read or not mapped:
            return read and Step(read, self._spelt(place))
        text = columns.reader(name, "text", _folded)
        assert text

        def through_mapping(row: Any) -> Any:
            value = mapped.get(text(row) or "", mapped)
            return read(row) if value is mapped else value

        return Step(through_mapping, self._spelt(place))

    def _mapped(self, place: Place, target: Target, mapping: dict[str, str]) -> dict[str, Any]:
        return {_folded(given): self._typed_in(place, target, meant) for given, meant in mapping.items()}

    def _typed_in(self, place: Place, target: Target, text: str) -> Any:
        """A value that stands in the plan itself."""
        try:
            if not text.strip():
                return None
            return as_boolean(text) if target.type == "boolean" else _cleaner(target)(text)
        except ValueError as problem:
            self.object(place, say('"{value}" {problem}', value=text, problem=phrase_of(problem)))
        except ScriptError as error:
            self.object(place, phrase_of(error))
        return None

    def _spelt(self, place: Place) -> Phrase:
        return place.spelt(self.transfer_plan)


def _cleaner(target: Target) -> Read:
    """From a filled value of the target's type to what a record holds."""
    clean = target.clean
    if target.type == "boolean":
        return _as_it_is
    if target.type == "date":
        return lambda day: clean(day.isoformat() if isinstance(day, date) else day)
    if target.is_list:
        return lambda text: [value] if (value := clean(text)) else None
    return clean


def _taker(target: Target, mapped: dict[str, Any]) -> Read:
    """From a script's result to what a record holds."""
    clean, as_type = _cleaner(target), _AS_TYPE.get(target.type, _as_it_is)

    def take(result: Value) -> Any:
        if mapped and (text := _folded(as_text(result))) in mapped:
            return mapped[text]
        if result is None:
            return None
        try:
            return as_boolean(result) if target.type == "boolean" else clean(as_text(as_type(result)))
        except ValueError as problem:
            raise Unusable(as_text(result), phrase_of(problem)) from None

    if target.is_list:
        return lambda result: [one for item in as_list(result) for one in take(item) or ()] or None
    return take


def _folded(text: str) -> str:
    return (values.line(text) or "").casefold()


def _as_it_is(value: Any) -> Any:
    return value
