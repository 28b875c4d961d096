"""The workbook that needs no plan: its headers are the targets' technical names, so they are the plan."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from datapool.formats.tables.layout import Column, Layout, RecordSet, folded
from datapool.plans import template_columns as template
from datapool.plans.model import Assignment, Items, ListSection, Makes, Plan, Rows, TransferPlan
from datapool.plans.targets import CLASS, LISTS, Target
from datapool.records.attributes import Attribute
from datapool.records.model import PUBLIC_PRICE_TYPES

# Without these, a list's rows cannot be told from each other, and they are not read.
_NEEDED: dict[ListSection, set[str]] = {
    "prices": {"prices.type", "prices.amount"},
    "packaging": {"packaging.unit"},
    "media": {"media.source"},
    "features": {"features.code", "features.values"},
    "relations": {"relations.number"},
    "categories": {"categories.code"},
}
_KEYS = {*template.ARTICLE_KEY, *template.PRODUCT_KEY}


class _Sheet(NamedTuple):
    name: str
    # By technical name, the header as the file spells it.
    headers: dict[str, str]

    @property
    def sections(self) -> list[ListSection]:
        return [section for section, needed in _NEEDED.items() if needed <= self.headers.keys()]

    @property
    def is_list(self) -> bool:
        own = {name.partition(".")[0] for name in self.headers.keys() - _KEYS - {"id"}}
        return len(own) == 1 and own <= LISTS.keys() and self.headers.keys().isdisjoint(template.AS_JSON)

    def cell(self, name: str) -> str:
        """In a script."""
        return f'column("{self.headers[name]}")'


def template_plan(layout: Layout, attributes: Iterable[Attribute]) -> TransferPlan | None:
    """None for a file whose headers are not the template's."""
    attributes = list(attributes)
    headers = [column.name for one in layout.record_sets for column in one.columns]
    languages = template.languages_in(headers, attributes)
    targets = template.record_columns(languages, attributes)
    for section in LISTS:
        targets |= template.list_columns(section, languages)
    names = {folded(name): name for name in (*targets, *template.ABOUT_THE_ROW, *template.AS_JSON)}
    sheets = [sheet for one in layout.record_sets if (sheet := _recognised(one, names))]
    if not sheets:
        return None
    lists = [sheet for sheet in sheets if sheet.is_list]
    mains = [sheet for sheet in sheets if not sheet.is_list] or lists
    exported = any("id" in sheet.headers for sheet in mains)
    typed = [_typed(one, names, targets) for one in layout.record_sets if one.name != template.HELP_SHEET]
    layout = replace(layout, record_sets=typed)
    if exported and layout.separator == ",":
        layout.decimal_mark = "."
    transfer_plan = TransferPlan(layout, languages=languages)
    if exported and any("price.currency" in sheet.headers for sheet in sheets):
        # There, an empty cell is a price that has no currency.
        transfer_plan.currency = ""
    planner = _Planner(targets, exported)
    for sheet in mains:
        transfer_plan.plans += planner.plans(sheet, [] if sheet.is_list else lists)
    return transfer_plan if transfer_plan.plans else None


def _recognised(record_set: RecordSet, names: dict[str, str]) -> _Sheet | None:
    """A supplier's own file can have `number` and `brand` by chance, but no header with such a dot in it."""
    headers = {names[key]: one.name for one in record_set.columns if (key := folded(one.name)) in names}
    sure = len(headers) == len(record_set.columns) or any("." in name for name in headers)
    keyed = "number" in headers or "manufacturer_number" in headers
    return _Sheet(record_set.name, headers) if sure and keyed and len(headers) > 1 else None


def _typed(record_set: RecordSet, names: dict[str, str], targets: dict[str, Target]) -> RecordSet:
    """A column holds what its header says, whatever its values look like."""
    found = ((one.name, targets.get(names.get(folded(one.name), ""))) for one in record_set.columns)
    return replace(record_set, columns=[Column(name, one.type if one else "text") for name, one in found])


class _Planner(NamedTuple):
    targets: dict[str, Target]
    # Only in an export does an empty cell say that there is no value.
    exported: bool

    def plans(self, sheet: _Sheet, lists: list[_Sheet]) -> Iterator[Plan]:
        """In an export, a product that has no article has a row of its own, without a number."""
        live = [f'{sheet.cell("change")} != "removed"'] if "change" in sheet.headers else []
        articles = []
        if sheet.is_list:
            articles = [f"not is_empty({sheet.cell('number')})"] if "number" in sheet.headers else []
        elif "kind" in sheet.headers:
            articles = [f'{sheet.cell("kind")} != "product"']
        if "number" in sheet.headers:
            yield self._plan(sheet, "both", template.ARTICLE_KEY, [*live, *articles], lists)
        if sheet.headers.keys() >= {"kind", *template.PRODUCT_KEY}:
            named = f"not is_empty({sheet.cell('manufacturer_number')})"
            products = [*live, f'{sheet.cell("kind")} == "product"', named]
            yield self._plan(sheet, "product", template.PRODUCT_KEY, products, lists)

    def _plan(
        self, sheet: _Sheet, makes: Makes, key: list[str], counted: list[str], lists: list[_Sheet]
    ) -> Plan:
        classified = sheet.headers.keys() >= set(CLASS)
        own = {
            name: target
            for name in (key if sheet.is_list else sheet.headers)
            if (target := self.targets.get(name))
            and target.section not in LISTS
            and (makes == "both" or "product" in target.owners)
            and (classified or name not in CLASS)
        }
        plan = Plan(sheet.name, makes, Rows(sheet.name, " and ".join(counted) or None), grouped=sheet.is_list)
        plan.assignments = [_assignment(sheet, name, one, not self.exported) for name, one in own.items()]
        if makes == "product":
            plan.key = [sheet.headers[name] for name in key]
        else:
            plan.items += self._row_prices(sheet)
            # It counts only if the uploader says that the file is complete.
            plan.selection.removed_item = "leave" if sheet.is_list else "remove"
        for source in (sheet, *(one for one in lists if one.headers.keys() >= set(key))):
            for section in source.sections:
                if makes in ("both", LISTS[section].owner) and (classified or section != "features"):
                    plan.items.append(self._items(source, section, [] if source is sheet else key))
        return plan

    def _row_prices(self, sheet: _Sheet) -> Iterator[Items]:
        for column, price_type in template.PRICES.items():
            if column in sheet.headers:
                named = [(name, self.targets[name]) for name in _starting(column, sheet.headers)]
                terms = [_assignment(sheet, name, one._replace(name=one.path[1])) for name, one in named]
                terms.append(Assignment("type", True, fixed=price_type))
                # An export that was made without the restricted prices has their cells empty too.
                clears = self.exported and price_type in PUBLIC_PRICE_TYPES
                yield Items("prices", terms, only_if_filled=not clears)

    def _items(self, sheet: _Sheet, section: ListSection, key: list[str]) -> Items:
        """A record that has no row here keeps its list."""
        names = [name for name in _starting(section, sheet.headers) if name != section]
        items = Items(section, [_assignment(sheet, name, self.targets[name]) for name in names])
        items.only_if_filled = True
        if key:
            items.rows = Rows(sheet.name, f"not is_empty({sheet.cell(key[-1])})")
            items.parent_key = [sheet.headers[name] for name in key]
        return items


def _starting(start: str, names: Collection[str]) -> list[str]:
    return [name for name in names if name.partition(".")[0] == start]


def _assignment(sheet: _Sheet, name: str, target: Target, only_if_filled: bool = False) -> Assignment:
    if target.is_list:
        script = template.splitting(sheet.cell(name))
        return Assignment(target.name, True, script=script, only_if_filled=only_if_filled)
    return Assignment(target.name, True, sheet.headers[name], only_if_filled=only_if_filled)
