"""One JSON record becomes an entry that covers only what is given."""

from typing import Any, get_args, get_origin

from msgspec.structs import replace

from datapool.formats.partial_json.canonical import (
    Misfit,
    convert_fields,
    convert_key,
    field_types,
    filled,
    is_model,
)
from datapool.formats.settling import note_gtins, settle_article, settle_product
from datapool.phrases import say
from datapool.records.entry import Entry, Partial
from datapool.records.keys import product_key
from datapool.records.model import ETIM, Article, Product, blank_article, blank_product, is_etim

# The pool sets these. They are passed over, so that a record from the API can be sent back.
_POOLS_OWN = ("id", "supplier", "modified_at", "product_id")
_NAMING_A_PRODUCT = ("number", "manufacturer", "manufacturer_gln", "gtin")


def read_record(given: Any, place: str, line: int) -> tuple[Entry, Product | None]:
    """With it comes the product that an article names."""
    if not isinstance(given, dict) or given.get("kind") not in ("article", "product"):
        raise Misfit(place, say('must be an object whose kind is "article" or "product"'))
    given = {name: value for name, value in given.items() if name not in _POOLS_OWN}
    kind, delete = given.pop("kind"), given.pop("delete", False)
    if not isinstance(delete, bool):
        raise Misfit(f"{place}.delete", say("must be true or false"))

    named = None
    if kind == "article":
        if "product" in given:
            named = _named_product(given.pop("product"), f"{place}.product")
        article = _partial(blank_article(), given, place)
        _settle_article(article.record, place)
        entry = Entry(article.record.number, line, article=article, relinks=named is not None)
    else:
        _require_naming(given, place)
        product = _partial(blank_product(), given, place)
        _settle_product(product.record, place)
        entry = Entry(product.record.number, line, product=product)
    if not entry.key:
        raise Misfit(f"{place}.number", say("is missing"))

    note_gtins(entry)
    if delete:
        entry.intent = "delete"
    elif not any(texts.short for _, texts in entry.texts):
        entry.intent = "amend"
    return entry, named


def key_of(product: Product) -> str | None:
    return product_key(product.manufacturer_gln, product.manufacturer, product.number)


def _require_naming(given: dict[str, Any], place: str) -> None:
    if not given.keys() & {"manufacturer", "manufacturer_gln", "gtin"}:
        raise Misfit(place, say("needs its manufacturer or manufacturer_gln. Give null if it has neither"))


def _named_product(given: Any, place: str) -> Product:
    fields = convert_fields(Product, given, place)
    if fields.keys() - _NAMING_A_PRODUCT or not (fields.get("number") or fields.get("gtin")):
        raise Misfit(place, say("only names a product, by {names}", names=", ".join(_NAMING_A_PRODUCT)))
    _require_naming(given, place)
    return replace(blank_product(), **fields)


def _partial(blank: Any, given: dict[str, Any], place: str) -> Partial[Any]:
    model: Any = type(blank)
    fields, types = convert_fields(model, given, place), field_types(model)
    covered, held = set(), set()
    for name, value in fields.items():
        if value is None or get_origin(types[name]) is not dict:
            covered.add(name)
            held |= _left_out(name, types[name], given[name])
            continue
        key_kind, item_kind = get_args(types[name])
        for spelt, item in given[name].items():
            covered.add(part := f"{name}.{convert_key(key_kind, spelt, place)}")
            if name == "texts":
                held |= _left_out(part, item_kind, item)
            elif part == f"classifications.{ETIM}" and item and not {"code", "release"} <= item.keys():
                raise Misfit(
                    f"{place}.{part}", say("needs its code and its release, or it would be another class")
                )
    return Partial(replace(blank, **filled(fields)), frozenset(covered), frozenset(held))


def _left_out(part: str, kind: Any, given: Any) -> set[str]:
    """Of a set of values, such as `ordering`, those that are not given stay."""
    if given is None or not is_model(kind):
        return set()
    return {f"{part}.{name}" for name in kind.__struct_fields__ if name not in given}


def _settle_article(article: Article, place: str) -> None:
    for position, price in enumerate(article.prices):
        if not price.type or price.amount is None:
            raise Misfit(f"{place}.prices[{position}]", say("needs a type and an amount"))
    settle_article(article)


def _settle_product(product: Product, place: str) -> None:
    for system, classification in product.classifications.items():
        if is_etim(system) and not all(feature.code for feature in classification.features):
            raise Misfit(f"{place}.classifications.{system}", say("has a feature without a code"))
    settle_product(product)
