"""The part of a draft that the editor shows: a tab, and in a plan one section."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from datapool.channels.captions import STEERING, Captions
from datapool.channels.drafts import Draft
from datapool.channels.setups import Setup
from datapool.formats.tables.layout import ColumnType
from datapool.plans.checking import problems, without_file
from datapool.plans.columns import column_types
from datapool.plans.fields import Fields
from datapool.plans.model import EACH_NAME, EACH_VALUE, Assignment, Items, Plan, TransferPlan
from datapool.plans.places import Problem
from datapool.plans.targets import LISTS, SECTIONS, Target, item_targets, list_sections, record_targets
from datapool.web.parameters import Text


class Where(msgspec.Struct, omit_defaults=True):
    tab: Literal["plan", "layout", "mappings", "defaults", "schema", "suggestions"] = "plan"
    plan: Annotated[int, msgspec.Meta(ge=0)] = 0
    section: Text = "general"
    # In the schema review: the provision to compare with, in place of the sample.
    delivery: int | None = None


class Row(NamedTuple):
    """One line of a grid. Its assignment is in the plan only once it has been filled in."""

    # What the names of its inputs begin with.
    name: str
    # None if the plan cannot fill this, or no longer.
    target: Target | None
    assignment: Assignment

    @property
    def caption(self) -> str:
        return self.target.caption if self.target else self.assignment.target

    def offered(self, columns: Mapping[str, ColumnType]) -> dict[str, None]:
        """Those of its type, and the one that it has. Through a value mapping, any column will do."""
        one, target = self.assignment, self.target
        fitting = [name for name, type in columns.items() if not target or one.mapping or target.takes(type)]
        return dict.fromkeys([*fitting, *filter(None, [one.column])])


@dataclass
class View:
    setup: Setup
    draft: Draft
    where: Where

    def __post_init__(self) -> None:
        """An address may be older than the draft."""
        where = self.where
        where.plan = min(where.plan, len(self.transfer_plan.plans) - 1)
        if where.section not in self.sections:
            where.section = "general"
        if where.tab in ("layout", "schema", "suggestions") and not self.transfer_plan.layout:
            where.tab = "plan"

    def copy(self) -> View:
        return View(self.setup, deepcopy(self.draft), replace(self.where))

    @property
    def transfer_plan(self) -> TransferPlan:
        return self.draft.transfer_plan

    @property
    def plan(self) -> Plan:
        return self.transfer_plan.plans[self.where.plan]

    @property
    def is_unsaved(self) -> bool:
        return self.transfer_plan != self.setup.transfer_plan

    @property
    def is_list(self) -> bool:
        return self.where.section in LISTS

    @property
    def removes(self) -> bool:
        chosen = [plan.selection for plan in self.transfer_plan.plans]
        return any(one.removed_item != "leave" or one.removed_item_script for one in chosen)

    @cached_property
    def problems(self) -> list[Problem]:
        return problems(self.transfer_plan, self.setup.attributes)

    @cached_property
    def captions(self) -> Captions:
        return Captions(self.transfer_plan, self.setup.attributes)

    @cached_property
    def targets(self) -> dict[str, Target]:
        targets = record_targets(self.transfer_plan, self.plan.makes, self.setup.attributes)
        if self.transfer_plan.layout:
            return targets
        return {name: one for name, one in targets.items() if name not in ("number", "manufacturer_number")}

    @property
    def sections(self) -> dict[str, str]:
        """With their captions. One that holds work is shown even if the plan can no longer fill it."""
        shown = {"selection", "attributes", *(one.section for one in self.targets.values())}
        shown |= {one.section for one in self.plan.items}
        if self.transfer_plan.layout:
            shown |= {"rows", *list_sections(self.plan.makes)}
        return {name: caption for name, caption in (STEERING | SECTIONS).items() if name in shown}

    def ticked(self, section: str) -> int:
        listed = [one for items in self.plan.items if items.section == section for one in items.assignments]
        own = [one for one in self.plan.assignments if self._section_of(one) == section]
        return sum(one.on for one in (*listed, *own))

    def items(self) -> list[tuple[int, Items]]:
        """Those of the section shown, with their positions in the plan."""
        return [pair for pair in enumerate(self.plan.items) if pair[1].section == self.where.section]

    def grids(self) -> list[tuple[Plan | Items, list[Row]]]:
        if self.is_list:
            return [(items, self.rows(position)) for position, items in self.items()]
        return [] if self.where.section in STEERING else [(self.plan, self.rows(None))]

    def rows(self, position: int | None) -> list[Row]:
        """Of the items at that position, or else of the plan's own assignments in the section shown."""
        if position is not None:
            items = self.plan.items[position]
            targets = item_targets(self.transfer_plan, items.section)
            return list(_rows(f"items{position}/", targets, items.assignments))
        section = self.where.section
        targets = {name: one for name, one in self.targets.items() if one.section == section}
        return list(
            _rows("", targets, [one for one in self.plan.assignments if self._section_of(one) == section])
        )

    def columns(self, items: Items | None = None, replicated: bool = True) -> Mapping[str, ColumnType]:
        """What the plan's own assignments can read, or those of these items."""
        layout = self.transfer_plan.layout
        if not layout:
            return self.fields()
        types = column_types(layout, self.record_set(items))
        if items and items.replicate and replicated:
            return {EACH_VALUE: types.get(items.replicate[0], "text"), EACH_NAME: "text", **types}
        return types

    def fields(self) -> Mapping[str, ColumnType]:
        """For scripts that read a record and no row."""
        world = without_file(replace(self.transfer_plan, plans=[]), self.setup.attributes).world
        return Fields(self.transfer_plan, self.plan.makes, world).types

    def record_set(self, items: Items | None = None) -> str:
        return (items and items.rows.record_set) or self.plan.rows.record_set

    def columns_through(self, mapping: str) -> Iterator[tuple[str, str]]:
        """Those that a value mapping translates, each with its record set."""
        for plan in self.transfer_plan.plans:
            owners: list[Plan | Items] = [plan, *plan.items]
            for owner in owners:
                for one in owner.assignments:
                    if one.mapping == mapping and one.column:
                        yield owner.rows.record_set or plan.rows.record_set, one.column

    def problems_at(self, items: int | None, *targets: str | None) -> list[Problem]:
        here = self.where.plan, self.where.section, items
        return [one for one in self.problems if one[:3] == here and one.target in targets]

    def _section_of(self, assignment: Assignment) -> str:
        if target := self.targets.get(assignment.target):
            return target.section
        return "attributes" if assignment.target.startswith("attributes.") else "general"


def _rows(prefix: str, targets: Mapping[str, Target], assignments: list[Assignment]) -> Iterator[Row]:
    by_target: dict[str, list[Assignment]] = {name: [] for name in targets}
    for one in assignments:
        by_target.setdefault(one.target, []).append(one)
    for name, own in by_target.items():
        for number, one in enumerate(own or [Assignment(name)]):
            yield Row(f"{prefix}{name}/{number}/", targets.get(name), one)
