"""What a plan can fill. The targets derive from the record model."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple, get_args, get_origin

from datapool.formats.partial_json.canonical import cleaner, field_types, is_model
from datapool.formats.tables.layout import ColumnType
from datapool.plans.model import ListSection, Makes, TransferPlan
from datapool.records import values
from datapool.records.attributes import Attribute
from datapool.records.model import (
    ETIM,
    Article,
    DecimalText,
    Dimensions,
    Feature,
    Kind,
    Language,
    Media,
    Model,
    Package,
    Price,
    Product,
    Relation,
)


class Category(Model):
    code: str | None = None
    # From the top of the tree down.
    names: list[str] = []


class ListTarget(NamedTuple):
    owner: Kind
    item: type[Model]
    # A row in which none of these is filled gives no item.
    essential: tuple[str, ...]
    # An item that lacks one of these cannot be used.
    required: tuple[str, ...] = ()


LISTS: dict[ListSection, ListTarget] = {
    "prices": ListTarget("article", Price, ("amount",), ("type",)),
    "packaging": ListTarget("article", Package, ("unit", "gtin", "minimum", *Dimensions.__struct_fields__)),
    "media": ListTarget("product", Media, ("source", "file_name")),
    "features": ListTarget("product", Feature, ("values", "details"), ("code",)),
    "relations": ListTarget("product", Relation, ("number",)),
    "categories": ListTarget("product", Category, ("code", "names")),
}
# With their captions, in the order of their tabs.
SECTIONS = {
    name: name.capitalize()
    for name in ("general", "texts", "ordering", "dimensions", "classification", "attributes", *LISTS)
}
CLASSIFICATION = f"classifications.{ETIM}"
CLASS = (f"{CLASSIFICATION}.code", f"{CLASSIFICATION}.release")
# All that a plan which makes only articles can say of their products.
NAMING_A_PRODUCT = ("manufacturer_number", "manufacturer", "manufacturer_gln")

_SECTION_OF = {
    **dict.fromkeys(("texts", "series", "type_names"), "texts"),
    **dict.fromkeys(("ordering", "discount_group", "delivery_days", "stock"), "ordering"),
    **dict.fromkeys(("dimensions", "net_dimensions"), "dimensions"),
}
_NOT_FIELDS = {*LISTS, "classifications", "attributes", "extra", "product_id", "stored", "translations"}
_COLUMN_TYPES: dict[Any, ColumnType] = {DecimalText: "number", int: "number", date: "date", bool: "boolean"}
_MEASURES = {"length": "m", "width": "m", "depth": "m", "diameter": "m", "volume": "m³", "weight": "kg"}
# Where the technical name does not read well.
_CAPTIONS = {
    "number": "Article number",
    "manufacturer_number": "Manufacturer's number",
    "manufacturer_gln": "Manufacturer's GLN",
    "gtin": "GTIN",
    "status_code": "Status",
    "texts.short": "Short description",
    "texts.long": "Long description",
    "texts.very_short": "Very short description",
    "texts.tender": "Tender text",
    "type_names": "Type name",
    "ordering.unit": "Order unit",
    "ordering.minimum": "Minimum order",
    "ordering.maximum": "Maximum order",
    "ordering.interval": "Order interval",
    "prices.quantity": "Price quantity",
    "prices.tax": "VAT rate, as in 0.21",
    "media.source": "Address or file in the archive",
    "relations.number": "Number of the other record",
}


class Target(NamedTuple):
    name: str
    caption: str
    section: str
    type: ColumnType
    is_list: bool
    # The records that get the value. In a list section, the one that has the list.
    owners: tuple[Kind, ...]
    # From the record, or the item, down to the value.
    path: tuple[str, ...]
    # Gives a text its canonical spelling, as every reader does.
    clean: Callable[[str], Any]

    def takes(self, column: ColumnType) -> bool:
        """Any value can be text, and a code that is all digits looks like a number."""
        return self.type in (column, "text")


def record_targets(
    transfer_plan: TransferPlan, makes: Makes, attributes: Iterable[Attribute]
) -> dict[str, Target]:
    """Those outside the list sections, by their technical names."""
    articles = {one.name: one for one in _of_model(Article, "article", None, transfer_plan)}
    products = {one.name: one for one in _of_product(transfer_plan, attributes)}
    if makes == "product":
        return products
    if makes == "article":
        return articles | {name: products[name] for name in NAMING_A_PRODUCT}
    shared = {
        name: articles[name]._replace(owners=("article", "product")) for name in articles & products.keys()
    }
    return articles | products | shared


def item_targets(transfer_plan: TransferPlan, section: ListSection) -> dict[str, Target]:
    listed = LISTS[section]
    return {one.name: one for one in _of_model(listed.item, listed.owner, section, transfer_plan)}


def list_sections(makes: Makes) -> list[ListSection]:
    return [section for section, listed in LISTS.items() if makes in ("both", listed.owner)]


def part_of(path: tuple[str, ...]) -> str:
    return CLASSIFICATION if path[0] == "classifications" else ".".join(path)


def _of_product(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> Iterator[Target]:
    for target in _of_model(Product, "product", None, transfer_plan):
        if target.name == "number":
            target = target._replace(name="manufacturer_number", caption=_CAPTIONS["manufacturer_number"])
        yield target
    for name, caption in zip(CLASS, ("ETIM class", "ETIM release"), strict=True):
        path = tuple(name.split("."))
        yield Target(name, caption, "classification", "text", False, ("product",), path, values.code)
    for one in (attribute for attribute in attributes if not attribute.rule):
        clean = _ATTRIBUTE_CLEANERS.get(one.type, values.paragraphs)
        for named, language in _languages(transfer_plan) if one.per_language else [("", "")]:
            key = f"{one.name}.{language}" if language else one.name
            name = f"attributes.{one.name}{named and '.' + named}"
            caption = _in(one.caption or one.name, named)
            yield Target(
                name, caption, "attributes", one.type, False, ("product",), ("attributes", key), clean
            )


def _of_model(
    model: type[Model], owner: Kind, section: str | None, transfer_plan: TransferPlan
) -> Iterator[Target]:
    for field, kind in field_types(model).items():
        if field in _NOT_FIELDS:
            continue
        by_language = get_origin(kind) is dict and get_args(kind)[0] == Language
        inner = get_args(kind)[1] if by_language else kind
        for named, language in _languages(transfer_plan) if by_language else [("", "")]:
            for leaf, leaf_kind in field_types(inner).items() if is_model(inner) else [("", inner)]:
                is_list = get_origin(leaf_kind) is list
                value_kind = get_args(leaf_kind)[0] if is_list else leaf_kind
                yield Target(
                    ".".join(filter(None, (field, named, leaf))),
                    _in(_caption(section, field, leaf), named),
                    section or _SECTION_OF.get(field, "general"),
                    _COLUMN_TYPES.get(value_kind, "text"),
                    is_list,
                    (owner,),
                    tuple(filter(None, (field, language, leaf))),
                    cleaner(leaf or field, value_kind),
                )


def _languages(transfer_plan: TransferPlan) -> list[tuple[str, str]]:
    """Each as a target's name has it, and as a record has it."""
    return [("", transfer_plan.language), *((one, one) for one in transfer_plan.languages)]


def _caption(section: str | None, field: str, leaf: str) -> str:
    last = leaf or field
    caption = _CAPTIONS.get(".".join(filter(None, (section, field, leaf))), "GTIN" if last == "gtin" else "")
    caption = caption or f"{'net ' * field.startswith('net_')}{last}".replace("_", " ").capitalize()
    return f"{caption} in {_MEASURES[last]}" if last in _MEASURES else caption


def _in(caption: str, language: str) -> str:
    return f"{caption} ({language})" if language else caption


def _iso_day(text: str) -> str | None:
    day = values.first_day(text)
    return day.isoformat() if day else None


_ATTRIBUTE_CLEANERS: dict[str, Callable[[str], Any]] = {"number": values.decimal, "date": _iso_day}
