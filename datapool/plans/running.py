"""Running a step on a row, and the flaw that says why it failed."""

from typing import Any

from datapool.phrases import Phrase, phrase_of, say
from datapool.plans.binding import Step
from datapool.plans.columns import Unusable
from datapool.plans.compiled import Steering
from datapool.records.entry import Flaw, FlawKind
from datapool.scripts import ScriptError

# Its line, and the row as its columns take it.
type Row = tuple[int, Any]


class Failed(Exception):
    """A step has failed on a row, and its flaw says where and why."""

    def __init__(self, flaw: Flaw) -> None:
        self.flaw = flaw


def run(step: Step, row: Row, field: str = "") -> Any:
    try:
        return step.read(row[1])
    except (Unusable, ScriptError) as error:
        raise Failed(flaw_of(error, step, row, field, "plan")) from None


def flaw_of(error: Unusable | ScriptError, step: Step, row: Row, field: str, unreadable: FlawKind) -> Flaw:
    line, cells = row
    if isinstance(error, ScriptError):
        return flaw_at(step, line, "plan", field, step.inputs(cells), phrase_of(error))
    problem = say('"{value}" {problem}', value=error.value[:100], problem=error.problem)
    return flaw_at(step, line, unreadable, field, error.value, problem)


def flaw_at(step: Step, line: int, kind: FlawKind, field: str, value: str, problem: Phrase) -> Flaw:
    spelt = say("{place}, row {row}: {problem}", place=step.place, row=line, problem=problem)
    return Flaw(kind, field, value, spelt, line)


def counts(steering: Steering, row: Row) -> bool:
    return (not steering.selection or run(steering.selection, row)) and not (
        steering.filter and run(steering.filter, row)
    )
