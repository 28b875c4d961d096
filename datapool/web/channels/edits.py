"""Writes what the editor's inputs say into the draft. Only the part that was shown has any."""

from itertools import chain
from typing import Any, get_origin

import msgspec
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from datapool.channels.drafts import require_well_formed
from datapool.channels.samples import layout_of
from datapool.formats.tables.layout import Layout
from datapool.plans.model import Assignment, Items, Plan, TransferPlan
from datapool.records import values
from datapool.web.channels.view import Row, View
from datapool.web.context import the_pool

Form = MultiDict[str, str]
WAYS = ("column", "fixed", "script")


def take_in(view: View, form: Form) -> None:
    match view.where.tab:
        case "plan":
            _plan(view, form)
        case "layout":
            _layout(view, form)
        case "mappings":
            _value_mappings(view.transfer_plan, form)
        case "defaults":
            _fill(view.transfer_plan, form, "", "type", "currency", "language", "languages")


def _fill(struct: msgspec.Struct, form: Form, prefix: str, *names: str) -> None:
    """A box that is not ticked is not sent. Any other input that is not sent was not shown."""
    for field in (one for one in msgspec.structs.fields(struct) if one.name in names):
        given = [text.replace("\r\n", "\n") for text in form.getlist(prefix + field.name)]
        value: Any = bool(given)
        if field.type is not bool:
            if not given:
                continue
            filled = [text for text in given if text.strip(" \n")]
            empty = "" if field.type is str else None
            value = (
                list(dict.fromkeys(filled)) if get_origin(field.type) is list else next(iter(filled), empty)
            )
        try:
            setattr(struct, field.name, msgspec.convert(value, field.type, strict=False))
        except msgspec.ValidationError as error:
            raise BadRequest(f"The field {prefix}{field.name} is not valid. {error}.") from None


def _plan(view: View, form: Form) -> None:
    plan = view.plan
    if view.where.section == "selection":
        _fill(
            plan.selection,
            form,
            "",
            *plan.selection.__struct_fields__ if view.setup.is_custom else ["condition"],
        )
    elif view.where.section == "rows":
        _fill(plan, form, "", "makes", "key", "grouped")
        _fill(plan.rows, form, "", *plan.rows.__struct_fields__)
    for owner, rows in view.grids():
        _grid(owner, rows, form)
    for position, items in view.items():
        _fill(items, form, f"items{position}/", "parent_key", "replicate", "only_on_insert", "only_if_filled")
        _fill(items.rows, form, f"items{position}/", *items.rows.__struct_fields__)
    plan.name = values.line(form.get("plan_name", "")) or plan.name


def _grid(owner: Plan | Items, rows: list[Row], form: Form) -> None:
    for name, _, one in rows:
        if (way := form.get(f"{name}way")) not in WAYS:
            continue
        _fill(one, form, name, "on", "only_on_insert", "only_if_filled", "mapping", "accumulate")
        one.column = one.fixed = one.script = None
        # An empty fixed value clears its field, and an empty script keeps its place.
        given = form.get(name + way, "").replace("\r\n", "\n")
        setattr(one, way, (given or None) if way == "column" else given)
        if not any(one is other for other in owner.assignments):
            owner.assignments.append(one)
    unknown = [row.assignment for row in rows if not row.target]
    owner.assignments = [
        one for one in owner.assignments if one.on or (_has_value(one) and one not in unknown)
    ]


def _has_value(assignment: Assignment) -> bool:
    return bool(assignment.column or assignment.fixed or assignment.script)


def _layout(view: View, form: Form) -> None:
    layout = view.transfer_plan.layout
    assert layout
    before = _how_read(layout)
    _fill(layout, form, "", "separator", "encoding", "decimal_mark", "date_order")
    for position, record_set in enumerate(layout.record_sets):
        _fill(record_set, form, f"set{position}/", "header_row")
        for place, column in enumerate(record_set.columns):
            found = column.type
            _fill(column, form, f"set{position}/{place}/", "type")
            column.blank &= column.type == found
    if _how_read(layout) != before and view.setup.sample:
        require_well_formed(view.transfer_plan)
        view.transfer_plan.layout = _found_again(
            layout, layout_of(the_pool().settings, view.setup.sample, layout)
        )


def _how_read(layout: Layout) -> list[object]:
    return [layout.separator, layout.encoding, *(one.header_row for one in layout.record_sets)]


def _found_again(corrected: Layout, found: Layout) -> Layout:
    """A column that is still there keeps the type that it was given."""
    for record_set in found.record_sets:
        former = corrected.record_set(record_set.name)
        known = {column.name: column for column in former.columns} if former else {}
        record_set.columns = [known.get(column.name, column) for column in record_set.columns]
    return found


def _value_mappings(transfer_plan: TransferPlan, form: Form) -> None:
    edited: dict[str, dict[str, str]] = {}
    names: dict[str | None, str] = {}
    for position, old in enumerate(transfer_plan.value_mappings):
        name = values.line(form.get(f"mapping{position}/name", "")) or old
        names[old] = old if name in edited or name in transfer_plan.value_mappings else name
        pairs = zip(*(form.getlist(f"mapping{position}/{side}") for side in ("given", "meant")), strict=False)
        edited[names[old]] = {given.strip(): meant.strip() for given, meant in pairs if given.strip()}
    transfer_plan.value_mappings = edited
    for plan in transfer_plan.plans:
        for one in chain(plan.assignments, *(items.assignments for items in plan.items)):
            one.mapping = names.get(one.mapping, one.mapping)
