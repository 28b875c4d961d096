"""A record's fields as scripts read them, by the technical names that plans use."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple, get_args, get_origin

from datapool.formats.partial_json.canonical import field_types, is_model
from datapool.phrases import say
from datapool.records import values
from datapool.records.attributes import Attribute, name_of
from datapool.records.model import (
    ETIM,
    PUBLIC_PRICE_TYPES,
    AnyRecord,
    Article,
    DecimalText,
    Kind,
    Language,
    Price,
    Product,
    kind_of,
    price_role,
)
from datapool.records.prices import rank
from datapool.scripts.values import ScriptError, Value, is_empty

_PRICE_TYPES = (*sorted(PUBLIC_PRICE_TYPES), "net_customer")
_PRICE_FIELDS = ("amount", "currency", "quantity", "unit", "tax", "valid_from", "valid_to")
_NOT_READ = {"prices", "classifications", "categories", "attributes", "extra", "product_id", "stored"}
# In a path: the place of the language.
_LANGUAGE = "*"


class _Field(NamedTuple):
    path: tuple[str, ...]
    is_number: bool = False


def field_names(kind: Kind, languages: Iterable[Language], attributes: Iterable[Attribute]) -> list[str]:
    """Those by language come without one, and with each of `languages`."""
    paths = [field.path for field in _fields(kind).values()]
    if kind == "article":
        paths += [("prices", name, leaf) for name in _PRICE_TYPES for leaf in ("", *_PRICE_FIELDS)]
    else:
        paths.remove(("number",))
        paths += [("manufacturer_number",), ("categories", "code"), ("categories", "names")]
        paths += [("attributes", one.name, _LANGUAGE * one.per_language) for one in attributes]
    spellings = ("", *languages)
    return list(dict.fromkeys(_name(path, language) for path in paths for language in spellings))


def is_field(kind: Kind, name: str) -> bool:
    """Any attribute, feature or price type counts."""
    first, _, rest = name.partition(".")
    if first == "prices":
        return kind == "article" and bool(rest) and rest.partition(".")[2] in ("", *_PRICE_FIELDS)
    if first in ("attributes", "features"):
        return kind == "product" and bool(rest)
    if name in ("manufacturer_number", "categories.code", "categories.names"):
        return kind == "product"
    return _find(kind, name) is not None


def needs_language(kind: Kind, name: str, attributes: Iterable[Attribute]) -> bool:
    """Whether the field has a value per language, and the name does not say which."""
    if field := _find(kind, name):
        return _LANGUAGE in field.path
    return any(one.per_language and name == f"attributes.{one.name}" for one in attributes)


def is_restricted(name: str) -> bool:
    """Whether consumers need a grant to see the field."""
    return name.startswith("prices.") and name.split(".")[1] not in PUBLIC_PRICE_TYPES


def field_of(
    record: AnyRecord,
    name: str,
    language: Language | None,
    attributes: Collection[Attribute] = (),
    today: date | None = None,
) -> Value:
    """Empty if the record has no such field. Without `language`, the record must have only one.

    `attributes` give own attributes their types. Of dated prices it is today's, else the first to start.
    """
    first, _, rest = name.partition(".")
    if isinstance(record, Article):
        if first == "prices":
            return _price(record.prices, rest, today)
    elif first == "attributes":
        return _attribute(record, rest, language, attributes)
    elif first == "features":
        return _feature(record, rest)
    elif name == "categories.code":
        return list(record.categories)
    elif name == "categories.names":
        return [one for names in record.categories.values() for one in names]
    elif name == "manufacturer_number":
        return record.number
    field = _find(kind_of(record), name)
    return _follow(record, field.path, field.is_number, language) if field else None


@cache
def _fields(kind: Kind) -> dict[str, _Field]:
    fields = list(_below(Article if kind == "article" else Product, ()))
    if kind == "product":
        fields += [_Field(("classifications", ETIM, leaf)) for leaf in ("code", "release")]
    return {_name(field.path, ""): field for field in fields}


def _below(kind: Any, path: tuple[str, ...]) -> Iterator[_Field]:
    if get_origin(kind) is list:
        yield from _below(get_args(kind)[0], path)
    elif get_origin(kind) is dict:
        yield from _below(get_args(kind)[1], (*path, _LANGUAGE))
    elif is_model(kind):
        for name, inner in field_types(kind).items():
            if name not in _NOT_READ:
                yield from _below(inner, (*path, name))
    else:
        yield _Field(path, kind in (DecimalText, int))


def _name(path: tuple[str, ...], language: str) -> str:
    return ".".join(filter(None, (language if step == _LANGUAGE else step for step in path)))


@lru_cache(maxsize=1024)
def _find(kind: Kind, name: str) -> _Field | None:
    fields, steps = _fields(kind), tuple(name.split("."))
    if name in fields:
        return fields[name]
    for place in range(1, len(steps)):
        field = fields.get(".".join(steps[:place] + steps[place + 1 :]))
        if field and field.path[place : place + 1] == (_LANGUAGE,) and len(steps[place]) in (2, 3):
            return field._replace(path=steps)
    return None


def _follow(held: Any, path: tuple[str, ...], is_number: bool, language: Language | None) -> Value:
    """Through a list it gives a list."""
    if isinstance(held, list):
        found = (_follow(item, path, is_number, language) for item in held)
        return [value for value in found if not is_empty(value)]
    if held is None or not path:
        return Decimal(held) if is_number and held is not None else held
    step = _one_language(held, language) if path[0] == _LANGUAGE else path[0]
    inner = held.get(step) if isinstance(held, dict) else getattr(held, step)
    return _follow(inner, path[1:], is_number, language)


def _one_language(present: Collection[Language], language: Language | None) -> Language:
    if not language and len(present) > 1:
        raise ScriptError(say("the record has several languages: name one, as in texts.en.short"))
    return language or next(iter(present), "")


def _price(prices: list[Price], name: str, today: date | None) -> Value:
    """That for the smallest order."""
    price_type, _, leaf = name.partition(".")
    prices = [price for price in prices if price_role(price.type) == price_role(price_type)]
    current = [price for price in prices if today and price.valid_on(today)]
    prices = current or prices
    if len({price.currency for price in prices}) > 1:
        raise ScriptError(say("the record has {type} prices in several currencies", type=price_type))
    if not prices or leaf not in ("", *_PRICE_FIELDS):
        return None
    if today and current:
        first = min(current, key=lambda price: rank(price, today))
    else:
        first = min(
            prices, key=lambda price: (price.valid_from or date.min, Decimal(price.from_quantity or 0))
        )
    leaf = leaf or "amount"
    return _follow(first, (leaf,), field_types(Price)[leaf] == DecimalText, None)


def _feature(product: Product, code: str) -> Value:
    for system, classification in product.classifications.items():
        for feature in classification.features:
            if code in (feature.code, feature.name):
                found = [_canonical(one) if system == ETIM else one for one in feature.values]
                return found[0] if len(found) == 1 else found
    return None


def _canonical(text: str) -> Value:
    try:
        return Decimal(text) if values.decimal(text) == text else text
    except ValueError:
        return {"true": True, "false": False}.get(text, text)


def _attribute(
    product: Product, key: str, language: Language | None, attributes: Collection[Attribute]
) -> Value:
    held = product.attributes.get(key)
    if held is None:
        present = [one.removeprefix(f"{key}.") for one in product.attributes if one.startswith(f"{key}.")]
        held = product.attributes.get(f"{key}.{_one_language(present, language)}")
    declared = next((one.type for one in attributes if one.name == name_of(key)), "text")
    return _typed(held, declared)


def _typed(held: Any, declared: str) -> Value:
    """What was stored before the attribute had this type may not fit it, and is then text."""
    if isinstance(held, list):
        return [_typed(item, declared) for item in held if not isinstance(item, list)]
    if isinstance(held, dict):
        return None
    if held is None or isinstance(held, bool):
        return held
    if not isinstance(held, str):
        return Decimal(str(held))
    if declared == "date":
        try:
            return date.fromisoformat(held)
        except ValueError:
            return held
    return held if declared == "text" else _canonical(held)
