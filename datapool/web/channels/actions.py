"""The editor's buttons. Each one's value is the name of an action here, and its arguments."""

from collections.abc import Callable, Collection
from itertools import count

from msgspec.structs import replace
from werkzeug.exceptions import BadRequest

from datapool.channels import schema_review
from datapool.plans.model import Assignment, Items, Plan, Rows
from datapool.plans.targets import LISTS, list_sections, record_targets
from datapool.web.channels.view import View

ACTIONS: dict[str, Callable[..., None]] = {}


def act(view: View, value: str) -> None:
    name, *arguments = value.split() or [""]
    try:
        ACTIONS[name](view, *map(int, arguments))
    except LookupError, TypeError, ValueError:
        raise BadRequest("The editor has no such button here. Reload the page.") from None


def _action(function: Callable[..., None]) -> Callable[..., None]:
    ACTIONS[function.__name__] = function
    return function


def _unused(stem: str, taken: Collection[str]) -> str:
    return next(name for number in count(len(taken) + 1) if (name := f"{stem} {number}") not in taken)


@_action
def rebase(view: View, number: int) -> None:
    view.draft.base = number


@_action
def add_plan(view: View) -> None:
    plans, shown = view.transfer_plan.plans, view.plan
    plans.append(Plan(_unused("Plan", [one.name for one in plans]), shown.makes, Rows(shown.rows.record_set)))
    if shown.makes == "product":
        plans[-1].makes = "article"
        if any(one.on and one.target == "number" for one in shown.assignments):
            _take_over_articles(view, plans[-1])
    view.where.plan, view.where.section = len(plans) - 1, "rows"


def _take_over_articles(view: View, added: Plan) -> None:
    """From a plan that made articles too, until it was told to make products. What both have, both keep."""
    shown, lists = view.plan, list_sections("product")
    targets = record_targets(view.transfer_plan, "article", view.setup.attributes)
    added.grouped, added.rows = shown.grouped, replace(shown.rows)
    added.assignments = [replace(one) for one in shown.assignments if one.target in targets]
    shown.assignments = [one for one in shown.assignments if one.target in view.targets]
    added.items = [one for one in shown.items if one.section not in lists]
    shown.items = [one for one in shown.items if one.section in lists]


@_action
def move_plan(view: View, step: int) -> None:
    plans = view.transfer_plan.plans
    plan = plans.pop(view.where.plan)
    view.where.plan = max(0, view.where.plan + step)
    plans.insert(view.where.plan, plan)


@_action
def remove_plan(view: View) -> None:
    if view.transfer_plan.plans[1:]:
        del view.transfer_plan.plans[view.where.plan]


@_action
def add_items(view: View) -> None:
    section = {str(name): name for name in LISTS}[view.where.section]
    needed = (*LISTS[section].required, *LISTS[section].essential[:1])
    view.plan.items.append(Items(section, [Assignment(name, on=True) for name in needed]))


@_action
def remove_items(view: View, position: int) -> None:
    del view.plan.items[position]


@_action
def accumulate(view: View, grid: int, row: int) -> None:
    owner, rows = view.grids()[grid]
    owner.assignments.append(Assignment(rows[row].assignment.target, on=True, accumulate=True))


@_action
def only_if_filled(view: View, grid: int) -> None:
    for one in _ticked(view, grid):
        one.only_if_filled = True


@_action
def only_on_insert(view: View, grid: int) -> None:
    for one in _ticked(view, grid):
        one.only_on_insert = True


@_action
def unrestrict(view: View, grid: int) -> None:
    for one in _ticked(view, grid):
        one.only_if_filled = one.only_on_insert = False


@_action
def switch_off(view: View, grid: int) -> None:
    for one in _ticked(view, grid):
        one.on = False


def _ticked(view: View, grid: int) -> list[Assignment]:
    return [row.assignment for row in view.grids()[grid][1] if row.assignment.on]


@_action
def add_mapping(view: View) -> None:
    mappings = view.transfer_plan.value_mappings
    mappings[_unused("Mapping", mappings)] = {}


@_action
def remove_mapping(view: View, position: int) -> None:
    """An assignment that used it stays a problem, since its values would otherwise pass untranslated."""
    mappings = view.transfer_plan.value_mappings
    del mappings[list(mappings)[position]]


@_action
def remove_field(view: View, position: int, place: int | None = None) -> None:
    layout = view.transfer_plan.layout
    record_set = (layout.record_sets if layout else [])[position]
    column = None if place is None else record_set.columns[place].name
    schema_review.remove(view.transfer_plan, record_set.name, column, view.setup.attributes)
