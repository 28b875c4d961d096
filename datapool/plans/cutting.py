"""Which rows make which records."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from datapool.phrases import say
from datapool.plans.binding import KEY_SEPARATOR, Step
from datapool.plans.compiled import CompiledPlan
from datapool.plans.master import Held
from datapool.plans.running import Failed, Row, flaw_at, run
from datapool.records.entry import Flaw
from datapool.records.keys import SEPARATOR, product_key

# Keys are indexed, so they must be short.
MAX_KEY_LENGTH = 400


class Found(msgspec.Struct, gc=False):
    """One record of the file."""

    plan: CompiledPlan
    rows: list[int]
    line: int
    # As other rows name it: its key's columns, or else what *existing item* goes by.
    key: str | None = None
    sought: str | None = None
    number: str | None = None
    # Of a product of its own, or of the one that an article names: GLN, name and number.
    maker: tuple[str | None, str | None, str | None] | None = None
    # A filter, the condition or *new item* leaves it as it is.
    passed: bool = False
    # It is refused.
    flaw: Flaw | None = None
    # What later plans add to it.
    later: tuple[Found, ...] = ()
    held: Held | None = None

    @property
    def mapping(self) -> str | None:
        """Its key in the channel mappings."""
        if not self.key or self.plan.kind == "article":
            return self.key
        if self.maker and not self.plan.key and self.plan.sought_target != "gtin":
            return product_key(*self.maker[:2], self.key)
        return SEPARATOR + self.key

    def row(self, position: int = 0) -> Row:
        sheet = self.plan.sheet
        assert sheet
        return sheet.lines[self.rows[position]], sheet.cells(self.rows[position])


def cut(plans: list[CompiledPlan], limit: int | None) -> list[Found]:
    """A later plan's record with an earlier one's key is the same record."""
    records: list[Found] = []
    for position, plan in enumerate(plans):
        own = list(islice(_grouped(plan), limit))
        if not any(one.kind == plan.kind for one in plans[:position]):
            records += own
            continue
        earlier = {one.mapping: one for one in reversed(records) if one.key and not one.passed}
        # One that gives numbers has records of its own, and may take up those that the others pass over.
        only_adds = not plan.last_fill(plan.number_target)
        passed = {one.mapping for one in records if one.key and one.passed} if only_adds else ()
        for found in own:
            first = earlier.get(found.mapping)
            if not first and found.mapping in passed:
                continue
            if not first or found.passed or found.number not in (None, first.number):
                records.append(found)
            elif first.later and first.later[-1].plan is plan:
                first.flaw = _repeated(found, first.later[-1])
            else:
                first.later, first.flaw = (*first.later, found), first.flaw or found.flaw
    _refuse_shared_keys(records)
    return records


def _grouped(plan: CompiledPlan) -> Iterator[Found]:
    if not plan.plan.grouped:
        yield from _rows(plan)
        return
    groups: dict[object, Found] = {}
    for found in _rows(plan):
        first = groups.setdefault((found.mapping or found.line, found.passed), found)
        if first is not found:
            first.rows += found.rows
            first.number, first.sought = first.number or found.number, first.sought or found.sought
            first.flaw = first.flaw or found.flaw
            if first.maker and found.maker:
                gln, name, number = (
                    own or other for own, other in zip(first.maker, found.maker, strict=True)
                )
                first.maker = gln, name, number
    for found in groups.values():
        if not found.passed and not found.flaw:
            _meet_condition(found, found.row())
        yield found


def _rows(plan: CompiledPlan) -> Iterator[Found]:
    sheet, steering = plan.sheet, plan.steering
    assert sheet

    def step(name: str) -> Step | None:
        fill = plan.last_fill(name)
        return fill and fill.step

    number, sought = step(plan.number_target), plan.existing or step(plan.sought_target)
    naming = [step(name) for name in ("manufacturer_gln", "manufacturer", "manufacturer_number")]
    names_maker = plan.plan.makes != "both" or plan.sought_target == "manufacturer_number"
    for index, line in enumerate(sheet.lines):
        found, row = Found(plan, [index], line), (line, sheet.cells(index))
        try:
            if steering.selection and not run(steering.selection, row):
                continue
            found.passed = bool(steering.filter and run(steering.filter, row))
        except Failed as failed:
            found.flaw = failed.flaw
        try:
            found.key = plan.key and run(plan.key, row)
            found.number = number and run(number, row, plan.number_target)
            found.sought = found.number if sought is number else sought and run(sought, row)
            if names_maker:
                gln, name, own = (one and run(one, row) for one in naming)
                found.maker = gln, name, own
        except Failed as failed:
            found.flaw = found.flaw or failed.flaw
        _settle_key(found, plan.key or (None if sought is number else sought))
        if plan.condition and not (plan.plan.grouped or found.passed or found.flaw):
            _meet_condition(found, row)
        yield found


def _settle_key(found: Found, step: Step | None) -> None:
    """`step` gives the key, unless that is the number, which has its own checks."""
    if not found.plan.key:
        found.key = found.sought
    if found.key and len(found.key) > MAX_KEY_LENGTH:
        found.key = None
    if step and not found.key and not found.flaw:
        problem = say("it is empty, or longer than {limit} characters", limit=MAX_KEY_LENGTH)
        found.flaw = flaw_at(step, found.line, "key", "", "", problem)


def _meet_condition(found: Found, row: Row) -> None:
    try:
        found.passed = bool(found.plan.condition and not run(found.plan.condition, row))
    except Failed as failed:
        found.flaw = failed.flaw


def _refuse_shared_keys(records: list[Found]) -> None:
    """Copies with one number are duplicates, which the supplier is asked about."""
    if len({found.key for found in records}) == len(records):
        return
    first_with: dict[str | None, Found] = {}
    contested: dict[str | None, Found] = {}
    for found in records:
        if found.key and not found.passed:
            if (first := first_with.setdefault(found.mapping, found)) is found:
                continue
            unnumbered = not found.number and found.plan.last_fill(found.plan.number_target)
            if unnumbered or _names(first) != _names(found):
                contested.setdefault(found.mapping, found)
    for found in records if contested else ():
        if found.mapping in contested and not found.passed:
            first = first_with[found.mapping]
            found.flaw = _repeated(found, contested[found.mapping] if found is first else first)


def _names(found: Found) -> tuple[object, ...]:
    return found.number or found.sought, found.maker


def _repeated(found: Found, other: Found) -> Flaw:
    problem = say(
        "Plan {plan}, row {row}: row {other} of plan {other_plan} has the same key",
        plan=found.plan.plan.name,
        row=found.line,
        other=other.line,
        other_plan=other.plan.plan.name,
    )
    return Flaw("key", "", (found.key or "").replace(KEY_SEPARATOR, " | "), problem, found.line)
