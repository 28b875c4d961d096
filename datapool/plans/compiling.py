"""A transfer plan is compiled once for each delivery. The editor compiles it without one."""

from collections.abc import Callable, Iterable, Mapping

from datapool.formats.tables import Table
from datapool.formats.tables.numbers import currencies_in
from datapool.phrases import Phrase, say
from datapool.plans.binding import Binder, Fill, Step
from datapool.plans.columns import Columns, Replicated, Sheet
from datapool.plans.compiled import CompiledItems, CompiledPlan, Steering
from datapool.plans.fields import Fields
from datapool.plans.model import Assignment, Items, Plan, Rows, TransferPlan
from datapool.plans.places import Place
from datapool.plans.requirements import objections
from datapool.plans.sparing import spare_what_is_lacking
from datapool.plans.targets import LISTS, Target, item_targets, list_sections, record_targets
from datapool.plans.traits import list_part, restricts, sought_target, ticked
from datapool.records import values
from datapool.scripts import Value, World, as_text

_NO_RECORD_SET = say("choose one of the layout's record sets")


class Compiler(Binder):
    def __init__(
        self,
        transfer_plan: TransferPlan,
        world: World,
        tables: Mapping[str, Table],
        renames: Mapping[str, str],
    ) -> None:
        super().__init__(transfer_plan, world)
        layout = transfer_plan.layout
        self.sheets = {
            one.name: Sheet(layout, one.name, tables, renames)
            for one in (layout.record_sets if layout else ())
            if layout
        }
        self.plans = [self._plan(index, plan) for index, plan in enumerate(transfer_plan.plans)]
        if self.missing:
            spare_what_is_lacking(self.plans)

    def _plan(self, index: int, plan: Plan) -> CompiledPlan:
        compiled = CompiledPlan(plan, self.sheets.get(plan.rows.record_set))
        columns: Columns | None = compiled.sheet
        rows, faults = Place(index, "rows"), self.faults
        if not self.transfer_plan.layout:
            columns = Fields(self.transfer_plan, plan.makes, self.world)
        if not columns:
            self.object(rows._replace(target="record_set"), _NO_RECORD_SET)
            return compiled
        if compiled.sheet:
            compiled.steering = self._steering(rows, columns, plan.rows)
            compiled.key = self.key(rows._replace(target="key"), columns, plan.key) if plan.key else None
        self._selection(index, columns, compiled)
        compiled.is_idle = self.faults > faults

        targets = record_targets(self.transfer_plan, plan.makes, self.world.attributes)
        compiled.fills = self._fills(
            lambda section: Place(index, section), columns, targets, plan.assignments
        )
        lacking = ticked(plan.assignments) - {one.name for one in compiled.fills}
        # A list that accumulates would otherwise lose the values of the missing column.
        lacking |= {use.place.target or "" for use in self.missing if use.place[::2] == (index, None)}
        compiled.is_idle |= compiled.sought_target in lacking and not (compiled.key or compiled.existing)
        compiled.fills = [one for one in compiled.fills if one.name not in lacking]
        if compiled.sheet:
            self._lists(index, compiled.sheet, compiled)
        for place, problem in objections(self.transfer_plan, index):
            self.object(place, problem)
        return compiled

    def _selection(self, index: int, columns: Columns, compiled: CompiledPlan) -> None:
        selection = compiled.plan.selection

        def script(name: str, text: str | None, over: Columns, then: Callable[..., object]) -> Step | None:
            return self.script(Place(index, "selection", None, name), over, text, then) if text else None

        compiled.condition = script("condition", selection.condition, columns, bool)
        compiled.existing = script("existing_item", selection.existing_item_script, columns, _code)
        compiled.new = script("new_item", selection.new_item_script, columns, bool)
        if selection.removed_item_script:
            fields = Fields(self.transfer_plan, compiled.plan.makes, self.world)
            compiled.removed = script("removed_item", selection.removed_item_script, fields, as_text)

    def _steering(self, place: Place, columns: Columns, rows: Rows) -> Steering:
        selection, passed = (
            self.script(place._replace(target=name), columns, text, bool) if text else None
            for name, text in (("selection", rows.selection), ("filter", rows.filter))
        )
        return Steering(selection, passed)

    def _fills(
        self,
        place_in: Callable[[str], Place],
        columns: Columns,
        targets: Mapping[str, Target],
        assignments: Iterable[Assignment],
    ) -> list[Fill]:
        fills = []
        for one in (assignment for assignment in assignments if assignment.on):
            target = targets.get(one.target)
            section = target.section if target else "attributes" if "attributes." in one.target else "general"
            place = place_in(section)._replace(target=one.target)
            if not target:
                self.object(place, say("there is no such target"))
            elif fill := self.fill(place, columns, target, one):
                fills.append(fill)
        return fills

    def _lists(self, index: int, own: Sheet, compiled: CompiledPlan) -> None:
        """A list is replaced whole, so it stays untouched if any of its columns is missing."""
        untouched = set()
        for position, items in enumerate(compiled.plan.items):
            if ticked(items.assignments):
                faults = self.faults
                one = self._items(Place(index, items.section, position), own, compiled.plan, items)
                if one and self.faults == faults:
                    compiled.items.append(one)
                else:
                    untouched.add(list_part(items))
        compiled.items = [one for one in compiled.items if not any(map(one.part.overlaps, untouched))]

    def _items(self, place: Place, own: Sheet, plan: Plan, items: Items) -> CompiledItems | None:
        sheet, listed = self.sheets.get(items.rows.record_set or own.name), LISTS[items.section]
        problem = sheet and _misfit(items, plan, sheet, own)
        if problem or not sheet:
            self.object(place, problem or _NO_RECORD_SET)
            return None
        for needed in (listed.essential, *[(name,) for name in listed.required]):
            if needed and ticked(items.assignments).isdisjoint(needed):
                self.object(place._replace(target=needed[0]), say("each item needs this, so tick it"))

        targets = item_targets(self.transfer_plan, items.section)
        turns: list[Columns] = [Replicated(sheet, name) for name in items.replicate] or [sheet]
        key_place = place._replace(target="parent_key")
        by_gtin = not (plan.key or plan.selection.existing_item_script) and sought_target(plan) == "gtin"
        spelt = values.gtin if by_gtin else values.code
        return CompiledItems(
            list_part(items),
            sheet if items.parent_key or sheet is not own else None,
            self.key(key_place, sheet, items.parent_key, spelt) if items.parent_key else None,
            self._steering(place, sheet, items.rows),
            [
                self._in_currency(turn, self._fills(lambda _: place, turn, targets, items.assignments), items)
                for turn in turns
            ],
            restricts(items, "only_on_insert"),
            restricts(items, "only_if_filled"),
        )

    def _in_currency(self, columns: Columns, fills: list[Fill], items: Items) -> list[Fill]:
        """A number's reader passes over currency signs, so an amount in another currency must not get by."""
        ways = {one.target: one for one in items.assignments if one.on}
        currency = ways["currency"].fixed if "currency" in ways else self.transfer_plan.currency
        column = ways["amount"].column if "amount" in ways else None
        amount = next((one for one in fills if one.name == "amount"), None)
        if not (amount and column and currency and columns.currencies(column) - {currency.upper()}):
            return fills

        def require(text: str) -> None:
            if currencies_in(text) - {currency.upper()}:
                raise ValueError(say("is not in {currency}, the currency of this price", currency=currency))

        check = columns.reader(column, "text", require)
        assert check
        return [amount._replace(step=amount.step._replace(read=check)), *fills]


def _misfit(items: Items, plan: Plan, sheet: Sheet, own: Sheet) -> Phrase | None:
    if items.section not in list_sections(plan.makes):
        return say("the records that this plan makes have no such list")
    if items.parent_key and len(items.parent_key) != max(1, len(plan.key)):
        return say("the parent key needs as many columns as the plan's key")
    if not items.parent_key and not sheet.lies_in(own.name):
        return say("give the parent key: the columns that name each row's record")
    if unknown := [name for name in items.replicate if name not in sheet.types]:
        return say("{record_set} has no column {name}", record_set=sheet.name, name=unknown[0])
    return None


def _code(result: Value) -> str | None:
    return values.code(as_text(result))
