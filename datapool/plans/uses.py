"""Where a transfer plan uses its layout's columns."""

from collections.abc import Iterable
from copy import deepcopy

from datapool.plans.checking import without_file
from datapool.plans.columns import column_types
from datapool.plans.model import Assignment, Rows, TransferPlan
from datapool.plans.places import Use
from datapool.records.attributes import Attribute
from datapool.scripts.renaming import rename_input


def uses(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> list[Use]:
    return list(dict.fromkeys(without_file(transfer_plan, attributes).uses))


def renamed(transfer_plan: TransferPlan, record_set: str, old: str, new: str) -> TransferPlan:
    """In the layout, which must still have the old name, and wherever the plans use it."""
    result = deepcopy(transfer_plan)
    layout = transfer_plan.layout
    assert layout and result.layout

    def rename_in(sheet: str, rows: Rows, assignments: list[Assignment], *lists: list[str]) -> Renaming:
        prefix = "" if sheet == record_set else f"{record_set}: "
        renaming = Renaming(list(column_types(layout, sheet)), prefix + old, prefix + new)
        rows.selection, rows.filter = renaming.script(rows.selection), renaming.script(rows.filter)
        for one in assignments:
            one.column, one.script = one.column and renaming.column(one.column), renaming.script(one.script)
        for names in lists:
            names[:] = map(renaming.column, names)
        return renaming

    for plan in result.plans:
        script = rename_in(plan.rows.record_set, plan.rows, plan.assignments, plan.key).script
        chosen = plan.selection
        chosen.condition, chosen.new_item_script = script(chosen.condition), script(chosen.new_item_script)
        chosen.existing_item_script = script(chosen.existing_item_script)
        for items in plan.items:
            sheet = items.rows.record_set or plan.rows.record_set
            rename_in(sheet, items.rows, items.assignments, items.parent_key, items.replicate)
    if described := result.layout.record_set(record_set):
        described.columns = [one for one in described.columns if one.name != new]
        for column in described.columns:
            column.name = new if column.name == old else column.name
    return result


class Renaming:
    def __init__(self, names: list[str], old: str, new: str) -> None:
        self._names, self._old, self._new = names, old, new

    def column(self, name: str) -> str:
        return self._new if name == self._old else name

    def script(self, text: str | None) -> str | None:
        return text and rename_input(text, self._names, self._old, self._new)
