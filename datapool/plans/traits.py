"""What follows from a plan's settings alone."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from datapool.plans.model import Assignment, Items, ListSection, Plan
from datapool.plans.targets import LISTS
from datapool.records import values
from datapool.records.model import Kind, price_role


class ListPart(NamedTuple):
    """What a set of items replaces."""

    section: ListSection
    # Of prices, if it is fixed. Those of other types then stay.
    price_type: str | None

    def overlaps(self, other: ListPart) -> bool:
        if self.price_type and other.price_type:
            return price_role(self.price_type) == price_role(other.price_type)
        return self.section == other.section


def list_part(items: Items) -> ListPart:
    types = [one.fixed for one in items.assignments if one.on and one.target == "type"]
    is_fixed = items.section == "prices" and types
    return ListPart(items.section, values.line((types[-1] or "").lower()) if is_fixed else None)


def restricts(items: Items, option: Literal["only_on_insert", "only_if_filled"]) -> bool:
    """On the value without which there is no item, an option holds for the whole set."""
    deciding = [one for one in items.assignments if one.on and one.target in LISTS[items.section].essential]
    return any(getattr(one, option) for one in (items, *deciding))


def ticked(assignments: Iterable[Assignment]) -> set[str]:
    return {one.target for one in assignments if one.on}


def kind_keyed(plan: Plan) -> Kind:
    """Of the record that its key stands for."""
    return "product" if plan.makes == "product" else "article"


def number_target(plan: Plan) -> str:
    return "manufacturer_number" if plan.makes == "product" else "number"


def sought_target(plan: Plan) -> str:
    by = plan.selection.existing_item
    return number_target(plan) if by in ("number", "never") else by


def share_records(plan: Plan, other: Plan) -> bool:
    """Two that each give a number and a text have their own, as for two sheets with one range each."""
    apart = _makes_whole_records(plan) and _makes_whole_records(other)
    return plan is other or (plan.makes == other.makes and not apart)


def _makes_whole_records(plan: Plan) -> bool:
    return {number_target(plan), "texts.short"} <= ticked(plan.assignments)
