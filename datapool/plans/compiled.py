"""A plan as it runs."""

from dataclasses import dataclass, field
from functools import cached_property

from datapool.plans.binding import Fill, Step
from datapool.plans.columns import Sheet
from datapool.plans.model import Plan
from datapool.plans.traits import ListPart, kind_keyed, number_target, sought_target
from datapool.records.model import Kind


@dataclass
class Steering:
    """`Rows`, compiled."""

    selection: Step | None = None
    filter: Step | None = None


@dataclass
class CompiledItems:
    part: ListPart
    # The record set, if they do not come from the record's own rows.
    sheet: Sheet | None
    parent_key: Step | None
    steering: Steering
    # A set for each replicated column.
    fills: list[list[Fill]]
    only_on_insert: bool
    only_if_filled: bool


@dataclass
class CompiledPlan:
    plan: Plan
    # None over a standard reader.
    sheet: Sheet | None
    steering: Steering = field(default_factory=Steering)
    key: Step | None = None
    condition: Step | None = None
    existing: Step | None = None
    new: Step | None = None
    removed: Step | None = None
    fills: list[Fill] = field(default_factory=list)
    items: list[CompiledItems] = field(default_factory=list)
    # The file lacks a column without which no record can be told from another.
    is_idle: bool = False

    def __post_init__(self) -> None:
        self.kind: Kind = kind_keyed(self.plan)
        self.number_target, self.sought_target = number_target(self.plan), sought_target(self.plan)

    def last_fill(self, name: str) -> Fill | None:
        """Once the plan is compiled."""
        return self._last_fills.get(name)

    @cached_property
    def _last_fills(self) -> dict[str, Fill]:
        return {one.name: one for one in self.fills}
