"""A record while its assignments run, and the partial records that it becomes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from datapool.formats.named_values import distinct
from datapool.formats.partial_json.canonical import field_types
from datapool.formats.settling import settle_article, settle_product
from datapool.phrases import Phrase, phrase_of, say
from datapool.plans.binding import Fill, Step
from datapool.plans.columns import Unusable
from datapool.plans.compiling import CompiledItems, Steering
from datapool.plans.model import ListSection
from datapool.plans.targets import CLASS, LISTS, Target
from datapool.records.entry import Flaw, FlawKind, Partial
from datapool.records.model import (
    ETIM,
    Article,
    Classification,
    Kind,
    Price,
    Product,
    Texts,
    blank_article,
    blank_product,
)
from datapool.scripts import ScriptError

# Its line, and the row as its columns take it.
Row: TypeAlias = tuple[int, Any]
Setter: TypeAlias = Callable[[Any, Any], None]

_CLASSIFICATION = f"classifications.{ETIM}"


class Failed(Exception):
    """A step has failed on a row, and its flaw says where and why."""

    def __init__(self, flaw: Flaw) -> None:
        self.flaw = flaw


def run(step: Step, row: Row, field: str = "") -> Any:
    try:
        return step.read(row[1])
    except (Unusable, ScriptError) as error:
        raise Failed(_flaw_of(error, step, row, field, "plan")) from None


def _flaw_of(error: Unusable | ScriptError, step: Step, row: Row, field: str, unreadable: FlawKind) -> Flaw:
    line, cells = row
    if isinstance(error, ScriptError):
        return flaw_at(step, line, "plan", field, step.inputs(cells), phrase_of(error))
    problem = say('"{value}" {problem}', value=error.value[:100], problem=error.problem)
    return flaw_at(step, line, unreadable, field, error.value, problem)


def flaw_at(step: Step, line: int, kind: FlawKind, field: str, value: str, problem: Phrase) -> Flaw:
    spelt = say("{place}, row {row}: {problem}", place=step.place, row=line, problem=problem)
    return Flaw(kind, field, value, spelt, line)


def counts(steering: Steering, row: Row) -> bool:
    return (not steering.selection or run(steering.selection, row)) and not (
        steering.filter and run(steering.filter, row)
    )


class Draft:
    def __init__(self, is_known: bool) -> None:
        self._is_known = is_known
        # By target. What is not here stays untouched.
        self.values: dict[str, Any] = {}
        self.lists: dict[ListSection, list[Any]] = {}
        # The types of price that are replaced. None stands for all.
        self.price_types: set[str | None] = set()
        self.held: dict[Kind, set[str]] = {"article": set(), "product": set()}
        self.flaws: list[Flaw] = []

    def assign(self, fills: Iterable[Fill], rows: Sequence[Row]) -> None:
        """Of a group, a value is the first that is filled, unless it accumulates."""
        values = self.values
        for name, step, target, only_on_insert, only_if_filled, accumulate in fills:
            if only_on_insert:
                if self._is_known:
                    continue
                # A new article may join a product that is not new.
                for owner in target.owners:
                    self.held[owner].add(_part_of(target.path))
            value = values.get(name) if accumulate else None
            try:
                for row in rows:
                    if (found := step.read(row[1])) is not None:
                        value = [*(value or ()), *found] if accumulate else found
                        if not accumulate:
                            break
            except (Unusable, ScriptError) as error:
                self.flaws.append(_flaw_of(error, step, row, name, "value"))
                continue
            if value is not None or not only_if_filled:
                values[name] = value

    def add_items(self, items: CompiledItems, rows: Sequence[Row]) -> None:
        section = items.section
        if items.only_on_insert and self._is_known:
            return
        made = []
        for row in rows:
            for fills in items.fills:
                try:
                    if counts(items.steering, row) and (item := _item(section, fills, row)):
                        made.append(item)
                except Failed as failed:
                    self.flaws.append(failed.flaw)
                    self._hold(items)
        if items.only_on_insert and LISTS[section].owner == "product":
            self._hold(items)
        if made or not items.only_if_filled:
            self.lists.setdefault(section, []).extend(made)
            if section == "prices":
                delivered = {price.type.lower() for price in made}
                self.price_types |= delivered if items.only_if_filled else {items.price_type}

    def _hold(self, items: CompiledItems) -> None:
        """An omitted feature stays in any case."""
        if items.section != "features":
            part = f"prices.{items.price_type}" if items.price_type else items.section
            self.held[LISTS[items.section].owner].add(part)


def _item(section: ListSection, fills: list[Fill], row: Row) -> Any:
    listed = LISTS[section]
    unreadable: FlawKind = "price" if section == "prices" else "value"
    item = Price("", None, None, None, None, None, None, None) if section == "prices" else listed.item()
    is_item = False
    for fill in fills:
        try:
            value = fill.step.read(row[1])
        except (Unusable, ScriptError) as error:
            raise Failed(_flaw_of(error, fill.step, row, f"{section}.{fill.name}", unreadable)) from None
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


class _Side(NamedTuple):
    """What one set of assigned targets means to one kind of record."""

    setters: list[tuple[str, Setter]]
    covered: frozenset[str]
    held: frozenset[str]


class Builder:
    """Records mostly fill the same targets, so what a set of them covers is worked out once."""

    def __init__(self, targets: Iterable[Target], currency: str) -> None:
        self._targets, self._currency = {one.name: one for one in targets}, currency
        self._sides: dict[tuple[str, ...], _Side] = {}

    def article(self, draft: Draft) -> Partial[Article]:
        partial = self._partial("article", blank_article(), draft)
        article = partial.record
        if "prices" in draft.lists:
            article.prices = draft.lists["prices"]
            for price in article.prices:
                price.currency = price.currency or self._currency or None
            named = () if None in draft.price_types else (f"prices.{one}" for one in draft.price_types)
            partial.covered = partial.covered.union(["prices"], named)
        if "packaging" in draft.lists:
            article.packaging = draft.lists["packaging"]
            partial.covered |= {"packaging"}
        settle_article(article)
        return partial

    def product(self, draft: Draft) -> Partial[Product]:
        partial = self._partial("product", blank_product(), draft)
        product, lists = partial.record, draft.lists
        if all(name in draft.values for name in CLASS):
            code, release = map(draft.values.get, CLASS)
            if code:
                product.classifications[ETIM] = Classification(release, code, None, lists.get("features", []))
            partial.covered |= {_CLASSIFICATION}
        product.media, product.relations = distinct(lists.get("media", [])), lists.get("relations", [])
        for one in lists.get("categories", ()):
            product.categories[one.code or " / ".join(one.names)] = one.names
        if listed := lists.keys() & {"media", "relations", "categories"}:
            partial.covered |= listed
        settle_product(product)
        return partial

    def _partial(self, kind: Kind, record: Any, draft: Draft) -> Partial[Any]:
        values = draft.values
        side = self._sides.get(shape := (kind, *values)) or self._side(kind, shape)
        for name, put in side.setters:
            if (value := values[name]) is not None:
                put(record, value)
        return Partial(record, side.covered, side.held | draft.held[kind] if draft.held[kind] else side.held)

    def _side(self, kind: Kind, shape: tuple[str, ...]) -> _Side:
        model = Article if kind == "article" else Product
        targets = [self._targets[name] for name in shape[1:] if name not in CLASS]
        paths = {one.name: one.path for one in targets if kind in one.owners}
        covered, held = set(), set()
        for path in paths.values():
            # Of a set of values, such as `ordering`, those that are not assigned stay.
            inner = Texts if path[0] == "texts" else field_types(model)[path[0]]
            fields = getattr(inner, "__struct_fields__", ())
            covered.add(_part_of(path[:-1] if fields else path))
            held |= {_part_of((*path[:-1], name)) for name in fields}
        held -= set(map(_part_of, paths.values()))
        setters = [(name, _setter(model, path)) for name, path in paths.items()]
        # Blank cells can make as many shapes as there are rows.
        if len(self._sides) > 10_000:
            self._sides.clear()
        self._sides[shape] = _Side(setters, frozenset(covered), frozenset(held))
        return self._sides[shape]


def _part_of(path: tuple[str, ...]) -> str:
    return _CLASSIFICATION if path[0] == "classifications" else ".".join(path)


def _setter(model: Any, path: tuple[str, ...]) -> Setter:
    field, *rest = path
    kind = field_types(model)[field]

    def put_text(record: Any, value: Any) -> None:
        setattr(record.texts.get(rest[0]) or record.texts.setdefault(rest[0], Texts()), rest[1], value)

    def put_inner(record: Any, value: Any) -> None:
        inner = getattr(record, field) or kind()
        setattr(inner, rest[0], value)
        setattr(record, field, inner)

    if not rest:
        return lambda record, value: setattr(record, field, value)
    if field == "texts":
        return put_text
    if isinstance(kind, type):
        return put_inner
    return lambda record, value: getattr(record, field).__setitem__(rest[0], value)
