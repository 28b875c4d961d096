"""A transfer plan is compiled once for each delivery. The editor compiles it without one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from datapool.formats.tables import Table
from datapool.formats.tables.numbers import currencies_in
from datapool.phrases import Phrase, say
from datapool.plans.binding import Binder, Fill, Step
from datapool.plans.columns import Columns, Replicated, Sheet
from datapool.plans.fields import Fields
from datapool.plans.model import Assignment, Items, ListSection, Plan, Rows, TransferPlan
from datapool.plans.places import Place
from datapool.plans.targets import CLASS, LISTS, Target, item_targets, list_sections, record_targets
from datapool.records import values
from datapool.records.model import Kind
from datapool.scripts import Value, World, as_text

_NO_RECORD_SET = say("choose one of the layout's record sets")


@dataclass
class Steering:
    """`Rows`, compiled."""

    selection: Step | None = None
    filter: Step | None = None


@dataclass
class CompiledItems:
    section: ListSection
    # The record set, if they do not come from the record's own rows.
    sheet: Sheet | None
    parent_key: Step | None
    steering: Steering
    # A set for each replicated column.
    fills: list[list[Fill]]
    only_on_insert: bool
    only_if_filled: bool
    # Of prices, if it is fixed. Those of other types are then not this plan's.
    price_type: str | None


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

    @property
    def kind(self) -> Kind:
        """Of the record that its key stands for."""
        return "product" if self.plan.makes == "product" else "article"

    @property
    def number_target(self) -> str:
        return "manufacturer_number" if self.kind == "product" else "number"

    @property
    def sought_target(self) -> str:
        by = self.plan.selection.existing_item
        return self.number_target if by in ("number", "never") else by

    def last_fill(self, name: str) -> Fill | None:
        return next((one for one in reversed(self.fills) if one.name == name), None)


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
        lacking = _ticked(plan.assignments) - {one.name for one in compiled.fills}
        # A list that accumulates would otherwise lose the values of the missing column.
        lacking |= {use.place.target or "" for use in self.missing if use.place[::2] == (index, None)}
        compiled.is_idle |= compiled.sought_target in lacking and not (compiled.key or compiled.existing)
        compiled.fills = [one for one in compiled.fills if one.name not in lacking]
        if compiled.sheet:
            self._lists(index, compiled.sheet, compiled)
            self._require_identity(index, compiled)
        else:
            self._require_standard(index, plan)
        self._require_class(index, plan)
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
            if _ticked(items.assignments):
                faults = self.faults
                one = self._items(Place(index, items.section, position), own, compiled.plan, items)
                if one and self.faults == faults:
                    compiled.items.append(one)
                else:
                    untouched.add((items.section, _price_type(items)))
        compiled.items = [
            one
            for one in compiled.items
            if not any(
                section == one.section and (not price_type or one.price_type in (None, price_type))
                for section, price_type in untouched
            )
        ]

    def _items(self, place: Place, own: Sheet, plan: Plan, items: Items) -> CompiledItems | None:
        sheet, ticked = self.sheets.get(items.rows.record_set or own.name), _ticked(items.assignments)
        essential = LISTS[items.section].essential
        problem = sheet and _misfit(items, plan, sheet, own)
        if problem or not sheet:
            self.object(place, problem or _NO_RECORD_SET)
            return None
        for needed in (essential, *[(name,) for name in LISTS[items.section].required]):
            if needed and ticked.isdisjoint(needed):
                self.object(place._replace(target=needed[0]), say("each item needs this, so tick it"))

        targets = item_targets(self.transfer_plan, items.section)
        turns: list[Columns] = [Replicated(sheet, name) for name in items.replicate] or [sheet]
        deciding = [one for one in items.assignments if one.on and one.target in essential]
        key_place = place._replace(target="parent_key")
        return CompiledItems(
            items.section,
            sheet if items.parent_key or sheet is not own else None,
            self.key(key_place, sheet, items.parent_key) if items.parent_key else None,
            self._steering(place, sheet, items.rows),
            [
                self._in_currency(turn, self._fills(lambda _: place, turn, targets, items.assignments), items)
                for turn in turns
            ],
            items.only_on_insert or any(one.only_on_insert for one in deciding),
            items.only_if_filled or any(one.only_if_filled for one in deciding),
            _price_type(items),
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

    def _require_identity(self, index: int, compiled: CompiledPlan) -> None:
        plan, sought = compiled.plan, compiled.sought_target
        by_key_alone = plan.key and plan.selection.existing_item == "never"
        # A later plan may add to the records of an earlier one by their key.
        adds = plan.key and any(
            one.key and one.makes == plan.makes for one in self.transfer_plan.plans[:index]
        )
        if sought not in _ticked(plan.assignments) and not (
            by_key_alone or adds or plan.selection.existing_item_script
        ):
            self.object(
                Place(index, "general", None, sought), say("records are recognised by this, so tick it")
            )
        first = self.transfer_plan.plans[0]
        removes = plan.selection.removed_item != "leave" or plan.selection.removed_item_script
        only_amends_products = plan.makes == "product" and not removes
        if (plan.makes == "both") != (first.makes == "both") and not only_amends_products:
            problem = say("plans that make articles with their products cannot be mixed with others")
            self.object(Place(index, "rows", None, "makes"), problem)

    def _require_class(self, index: int, plan: Plan) -> None:
        ticked = _ticked(plan.assignments)
        if ticked.intersection(CLASS) or any(
            one.section == "features" and _ticked(one.assignments) for one in plan.items
        ):
            for name in sorted(set(CLASS) - ticked):
                problem = say("features need their class, and a class needs its release, so tick this")
                self.object(Place(index, "classification", None, name), problem)

    def _require_standard(self, index: int, plan: Plan) -> None:
        problem = say("over a standard format, a plan cannot set this")
        for name in sorted(_ticked(plan.assignments) & {"number", "manufacturer_number"}):
            self.object(Place(index, "general", None, name), problem)
        for position, items in enumerate(plan.items):
            if _ticked(items.assignments):
                self.object(Place(index, items.section, position), problem)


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


def _ticked(assignments: Iterable[Assignment]) -> set[str]:
    return {one.target for one in assignments if one.on}


def _price_type(items: Items) -> str | None:
    types = [one.fixed for one in items.assignments if one.on and one.target == "type"]
    return values.line((types[-1] or "").lower()) if items.section == "prices" and types else None


def _code(result: Value) -> str | None:
    return values.code(as_text(result))
