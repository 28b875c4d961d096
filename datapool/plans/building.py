"""The partial records that a draft becomes."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from datapool.formats.named_values import distinct
from datapool.formats.partial_json.canonical import field_types
from datapool.formats.settling import settle_article, settle_product
from datapool.plans.drafts import Draft
from datapool.plans.model import TransferPlan
from datapool.plans.targets import CLASS, CLASSIFICATION, part_of, record_targets
from datapool.records.attributes import Attribute
from datapool.records.entry import Partial
from datapool.records.model import (
    ETIM,
    Article,
    Classification,
    Kind,
    Product,
    Texts,
    blank_article,
    blank_product,
)

type Setter = Callable[[Any, Any], None]


class _Side(NamedTuple):
    """What one set of assigned targets means to one kind of record."""

    # Each target with its field, or else with what sets it.
    fields: list[tuple[str, str]]
    setters: list[tuple[str, Setter]]
    covered: frozenset[str]
    held: frozenset[str]


class Builder:
    """Records mostly fill the same targets, so what a set of them covers is worked out once."""

    def __init__(self, transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> None:
        self._targets = record_targets(transfer_plan, "both", attributes)
        self._currency = transfer_plan.currency
        self._sides: dict[tuple[str, ...], _Side] = {}

    def article(self, draft: Draft) -> Partial[Article]:
        partial = self._partial("article", blank_article(), draft)
        article = partial.record
        if "prices" in draft.lists:
            article.prices = draft.lists["prices"]
            for price in article.prices:
                price.currency = price.currency or self._currency or None
            partial.covered = _with_prices(partial.covered, frozenset(draft.price_types))
        if "packaging" in draft.lists:
            article.packaging = draft.lists["packaging"]
            partial.covered |= {"packaging"}
        settle_article(article)
        return partial

    def product(self, draft: Draft) -> Partial[Product]:
        partial = self._partial("product", blank_product(), draft)
        product, lists = partial.record, draft.lists
        if CLASS[0] in draft.values and CLASS[1] in draft.values:
            code, release = map(draft.values.get, CLASS)
            if code:
                product.classifications[ETIM] = Classification(release, code, None, lists.get("features", []))
            partial.covered |= {CLASSIFICATION}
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
        for name, field in side.fields:
            if (value := values[name]) is not None:
                setattr(record, field, value)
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
            covered.add(part_of(path[:-1] if fields else path))
            held |= {part_of((*path[:-1], name)) for name in fields}
        held -= set(map(part_of, paths.values()))
        plain = [(name, path[0]) for name, path in paths.items() if not path[1:]]
        setters = [(name, _setter(model, path)) for name, path in paths.items() if path[1:]]
        # Blank cells can make as many shapes as there are rows.
        if len(self._sides) > 10_000:
            self._sides.clear()
        self._sides[shape] = _Side(plain, setters, frozenset(covered), frozenset(held))
        return self._sides[shape]


@lru_cache(maxsize=256)
def _with_prices(covered: frozenset[str], types: frozenset[str | None]) -> frozenset[str]:
    return covered.union(["prices"], () if None in types else (f"prices.{one}" for one in types))


def _setter(model: Any, path: tuple[str, ...]) -> Setter:
    field, *rest = path
    kind = field_types(model)[field]

    def put_text(record: Any, value: Any) -> None:
        setattr(record.texts.get(rest[0]) or record.texts.setdefault(rest[0], Texts()), rest[1], value)

    def put_inner(record: Any, value: Any) -> None:
        inner = getattr(record, field) or kind()
        setattr(inner, rest[0], value)
        setattr(record, field, inner)

    if field == "texts":
        return put_text
    if isinstance(kind, type):
        return put_inner
    return lambda record, value: getattr(record, field).__setitem__(rest[0], value)
