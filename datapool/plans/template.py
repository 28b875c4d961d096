"""The workbook that needs no plan: its headers are the targets' technical names, so they are the plan."""

from collections.abc import Iterable

from datapool.formats.tables.layout import Layout, RecordSet
from datapool.plans.model import Assignment, Items, Plan, Rows, TransferPlan
from datapool.plans.targets import record_targets
from datapool.records.attributes import Attribute

PRICE = "price"


def template_plan(layout: Layout, attributes: Iterable[Attribute]) -> TransferPlan | None:
    """None for a file whose headers are not the template's."""
    named = (column.name.split(".") for sheet in layout.record_sets for column in sheet.columns)
    languages = sorted({parts[1] for parts in named if parts[0] == "texts" and len(parts) == 3})
    transfer_plan = TransferPlan(layout, languages=languages)
    known = {*record_targets(transfer_plan, "both", attributes), PRICE}
    for sheet in layout.record_sets:
        names = [column.name for column in sheet.columns]
        if "number" in names and known.issuperset(names):
            transfer_plan.plans.append(_plan(sheet, names))
    return transfer_plan if transfer_plan.plans else None


def _plan(sheet: RecordSet, names: list[str]) -> Plan:
    assignments = [Assignment(name, True, name) for name in names if name != PRICE]
    price = Items("prices", [Assignment("amount", True, PRICE), Assignment("type", True, fixed="net_list")])
    return Plan(sheet.name, rows=Rows(sheet.name), assignments=assignments, items=[price] * (PRICE in names))
