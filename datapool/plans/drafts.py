"""A record while its assignments run."""

from collections.abc import Iterable, Sequence
from typing import Any

from datapool.formats.steps import Steps
from datapool.phrases import say
from datapool.plans.binding import Fill
from datapool.plans.columns import Unusable
from datapool.plans.compiled import CompiledItems
from datapool.plans.model import ListSection
from datapool.plans.running import Failed, Row, counts, flaw_at, flaw_of
from datapool.plans.targets import LISTS, part_of
from datapool.records.entry import Flaw, FlawKind
from datapool.records.model import Kind, Price
from datapool.scripts import ScriptError


class Draft:
    def __init__(self, is_known: bool) -> None:
        self.is_known = is_known
        # By target. What is not here stays untouched.
        self.values: dict[str, Any] = {}
        self.lists: dict[ListSection, list[Any]] = {}
        # The types of price that are replaced. None stands for all.
        self.price_types: set[str | None] = set()
        self.held: dict[Kind, set[str]] = {"article": set(), "product": set()}
        self.flaws: list[Flaw] = []

    def assign(self, fills: Iterable[Fill], rows: Sequence[Row]) -> Steps[None]:
        """Of a group, a value is the first that is filled, unless it accumulates."""
        values = self.values
        value: Any
        for name, step, target, only_on_insert, only_if_filled, accumulate in fills:
            yield
            if only_on_insert:
                if self.is_known:
                    continue
                # A new article may join a product that is not new.
                for owner in target.owners:
                    self.held[owner].add(part_of(target.path))
            try:
                if accumulate:
                    value = list(values.get(name) or ())
                    for row in rows:
                        value += step.read(row[1]) or ()
                    value = value or None
                else:
                    for row in rows:
                        if (value := step.read(row[1])) is not None:
                            break
            except (Unusable, ScriptError) as error:
                self.flaws.append(flaw_of(error, step, row, name, "value"))
                continue
            if value is not None or not only_if_filled:
                values[name] = value

    def add_items(self, items: CompiledItems, rows: Sequence[Row]) -> None:
        section, price_type = items.part
        if items.only_on_insert and self.is_known:
            return
        made, is_steered = [], items.steering.selection or items.steering.filter
        for row in rows:
            for fills in items.fills:
                try:
                    if (not is_steered or counts(items.steering, row)) and (
                        item := _item(section, fills, row)
                    ):
                        made.append(item)
                except Failed as failed:
                    self.flaws.append(failed.flaw)
                    self._hold(items)
        if items.only_on_insert and LISTS[section].owner == "product":
            self._hold(items)
        if made or not items.only_if_filled:
            self.lists.setdefault(section, []).extend(made)
            if section == "prices":
                self.price_types.update(
                    [one.type.lower() for one in made] if items.only_if_filled else [price_type]
                )

    def _hold(self, items: CompiledItems) -> None:
        """An omitted feature stays in any case."""
        section, price_type = items.part
        if section != "features":
            self.held[LISTS[section].owner].add(f"prices.{price_type}" if price_type else section)


def _item(section: ListSection, fills: list[Fill], row: Row) -> Any:
    listed = LISTS[section]
    unreadable: FlawKind = "price" if section == "prices" else "value"
    item = Price("", None, None, None, None, None, None, None) if section == "prices" else listed.item()
    is_item = False
    for fill in fills:
        try:
            value = fill.step.read(row[1])
        except (Unusable, ScriptError) as error:
            raise Failed(flaw_of(error, fill.step, row, f"{section}.{fill.name}", unreadable)) from None
        if value is None:
            continue
        path = fill.target.path
        if path[1:]:
            getattr(item, path[0])[path[1]] = value
        else:
            setattr(item, path[0], getattr(item, path[0]) + value if fill.accumulate else value)
        is_item = is_item or path[0] in listed.essential
    if not is_item:
        return None
    for name in listed.required:
        if not getattr(item, name):
            step = next(fill.step for fill in fills if fill.name == name)
            raise Failed(flaw_at(step, row[0], unreadable, f"{section}.{name}", "", say("it is empty")))
    return item
