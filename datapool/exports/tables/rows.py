"""Records as rows, and the columns that read their cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date
from typing import Any, NamedTuple

import msgspec

from datapool.consumers.catalogue import Published
from datapool.errors import PoolError
from datapool.exports.content import Content, addressed
from datapool.exports.losses import Losses
from datapool.exports.selections import OwnColumn
from datapool.formats.tables.layout import ColumnType
from datapool.plans import template_columns as template
from datapool.plans.targets import LISTS, SECTIONS, Target
from datapool.records.attributes import Attribute
from datapool.records.documents import to_json
from datapool.records.fields import SHARED_FIELDS
from datapool.records.model import Article, Language, Price, Product
from datapool.records.prices import leading_price

_FLAT = [
    *(name + term for name in template.PRICES for term in ("", ".currency", ".quantity", ".unit")),
    *template.AS_JSON,
]
_FIRST = (
    *("number", "short", "price", "price.currency", "price.quantity", "ordering.unit", "gtin"),
    *("manufacturer", "manufacturer_number", "brand", "long"),
)


class Row(msgspec.Struct, gc=False):
    """A removal has no records."""

    about: dict[str, Any]
    article: Any = None
    product: Any = None
    # By their columns.
    prices: dict[str, Price | None] = {}

    @property
    def label(self) -> tuple[str, str | None]:
        return self.about["kind"], (self.article or self.product).number


class Column(NamedTuple):
    name: str
    caption: str
    type: ColumnType
    # Of a row or, in a list's sheet, of an item. None is an empty cell.
    read: Callable[[Any], Any]


def rows(content: Content, losses: Losses, complete: bool) -> Iterator[Row]:
    """`complete` says that the file means to hold all of a record, so that the rest is a loss."""
    today = content.snapshot.pool.settings.today()
    for gone in content.removals or ():
        number = "number" if gone.kind == "article" else "manufacturer_number"
        yield Row(gone._asdict() | {"change": "removed", "number": None} | {number: gone.number})
    for made, sold in content.offers():
        product = addressed(made)
        if made and not sold:
            losses.supplier = made.supplier
            yield Row(_about(made, "product", made), None, product)
        for one in sold:
            losses.supplier, article = one.supplier, one.record
            assert isinstance(article, Article)
            if complete and isinstance(product, Product):
                _note_own_values(article, product, losses)
            yield Row(_about(one, "article", made), article, product, _leading(article, today))


def _about(own: Published, kind: str, product: Published | None) -> dict[str, Any]:
    modified_at = max(own.modified_at, (product or own).modified_at)
    return {
        "id": own.id,
        "supplier": own.supplier,
        "kind": kind,
        "change": "changed",
        "modified_at": modified_at.astimezone(UTC).isoformat(),
        "product_id": product and product.id,
    }


def _leading(article: Article, today: date) -> dict[str, Price | None]:
    return {name: leading_price(article.prices, role, today) for name, role in template.PRICES.items()}


def _note_own_values(article: Article, product: Product, losses: Losses) -> None:
    for field in SHARED_FIELDS:
        if (own := getattr(product, field)) and own != getattr(article, field):
            losses.value(
                "article", article.number, f"product.{field}", own, "is left out: the row has the article's"
            )


def about_columns(content: Content) -> list[str]:
    return [name for name in template.ABOUT_THE_ROW if name != "change" or content.removals is not None]


def usual_columns(content: Content) -> list[str]:
    held = (f"attributes.{key}" for key in sorted(content.survey.attributes))
    return list(dict.fromkeys([*in_usual_order(content.languages, content.attributes), *held]))


def flat_columns(content: Content) -> list[str]:
    """For a file that has no other sheets."""
    return list(dict.fromkeys([*about_columns(content), *usual_columns(content), *_FLAT]))


def offered_columns() -> list[str]:
    return list(dict.fromkeys([*in_usual_order(["en"], []), *_FLAT, *template.ABOUT_THE_ROW]))


def chosen_columns(content: Content, own: Sequence[OwnColumn]) -> list[Column]:
    """A file of changes cannot do without `change` and `id`."""
    needed = {"change", "id"} - {one.source for one in own} if content.removals is not None else set()
    own = [*map(OwnColumn, sorted(needed)), *own]
    columns = columns_named([one.source for one in own], content.attributes)
    return [column._replace(name=one.heading or one.source) for column, one in zip(columns, own, strict=True)]


def in_usual_order(languages: Iterable[Language], attributes: Sequence[Attribute]) -> list[str]:
    """What a newcomer needs comes first."""
    targets = template.record_columns(languages, attributes).values()
    sections = list(SECTIONS)

    def place(target: Target) -> tuple[int, int]:
        first = target.path[-1] if target.path[0] == "texts" else target.name
        return _FIRST.index(first) if first in _FIRST else len(_FIRST), sections.index(target.section)

    return [
        one.name for one in sorted(targets, key=place) if one.section != "prices" or one.path[0] == "price"
    ]


def columns_named(names: Sequence[str], attributes: Sequence[Attribute] = ()) -> list[Column]:
    targets = template.record_columns(template.languages_in(names, attributes), attributes)
    return [_of_target(targets[name]) if name in targets else _other(name) for name in names]


def list_column(name: str, target: Target) -> Column:
    return Column(name, target.caption, target.type, _reader(lambda item: item, target.path, target.is_list))


def _of_target(target: Target) -> Column:
    name, path = target.name, target.path
    start: Callable[[Row], Any] = _OWNERS[target.owners]
    if target.section in LISTS:
        start = _prices
    read = _reader(start, path, target.is_list)
    if name in ("number", "manufacturer_number"):
        return Column(name, target.caption, "text", lambda row: read(row) or row.about.get(name))
    return Column(name, target.caption, target.type, read)


def _prices(row: Row) -> Any:
    return row.prices


_OWNERS: dict[tuple[str, ...], Callable[[Row], Any]] = {
    ("article",): lambda row: row.article,
    ("product",): lambda row: row.product,
    ("article", "product"): lambda row: row.article or row.product,
}


def _reader(start: Callable[[Any], Any], path: Sequence[str], is_list: bool) -> Callable[[Any], Any]:
    def read(row: Any) -> Any:
        value = start(row)
        for step in path:
            if value is None:
                return None
            value = value.get(step) if type(value) is dict else getattr(value, step)
        return template.joined(value) or None if is_list else value

    return read


def _other(name: str) -> Column:
    if name in template.ABOUT_THE_ROW:
        kind: ColumnType = "number" if name.endswith("id") else "text"
        return Column(name, template.ABOUT_THE_ROW[name], kind, lambda row: row.about.get(name))
    if name in template.AS_JSON:
        field = name.removeprefix("product_")
        owner = "article" if name in Article.__struct_fields__ else "product"
        return _as_json(name, "All of it, as JSON", _reader(_OWNERS[owner,], [field], False))
    if name.startswith("attributes."):
        return _as_json(
            name, "An upload does not change this", _reader(_OWNERS["product",], name.split(".", 1), False)
        )
    raise PoolError(
        f"There is no column {name}. Write it as in the header of an export, such as texts.en.short."
    )


def _as_json(name: str, caption: str, read: Callable[[Row], Any]) -> Column:
    def spelt(row: Row) -> str | None:
        value = read(row)
        return None if value in (None, [], {}) else value if type(value) is str else to_json(value).decode()

    return Column(name, caption, "text", spelt)
