"""JSON values into the record model, by the model's own types. An error names its place."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import msgspec

from datapool.phrases import Phrase, phrase_of, say
from datapool.records import values
from datapool.records.model import DecimalText, Language, StoredFile

MAX_KEY_LENGTH = 200

# How a field's text is cleaned, where its type does not say. Any other is a line.
_BY_FIELD: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("number", "alternative_number", "customs_number", "discount_group"), values.code),
    **dict.fromkeys(("manufacturer", "manufacturer_gln", "brand", "unit", "content_unit"), values.code),
    **dict.fromkeys(("currency", "country_of_origin", "territories", "status_code"), values.upper_code),
    **dict.fromkeys(("long", "tender", "remarks"), values.paragraphs),
    **dict.fromkeys(("price_quantity", "unit_factor"), values.positive),
    "source": lambda text: text.strip() or None,
    "gtin": values.gtin,
    "valid_to": values.last_day,
}
_BY_TYPE: dict[Any, Callable[[str], Any]] = {
    DecimalText: values.decimal,
    Language: values.language,
    date: values.first_day,
    int: values.whole,
}


class Misfit(Exception):
    def __init__(self, place: str, problem: Phrase) -> None:
        super().__init__(say("{place} {problem}.", place=place, problem=problem))


@cache
def field_types(model: Any) -> dict[str, Any]:
    """Without the `| None`, since null can stand for any value."""
    hints = get_type_hints(model, include_extras=True)
    return {name: _not_none(hints[name]) for name in model.__struct_fields__}


def _not_none(kind: Any) -> Any:
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    return kind


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def convert_fields(model: type[msgspec.Struct], given: Any, place: str) -> dict[str, Any]:
    """Those that are given. An empty one is None, and so is an emptied key of a keyed field."""
    types = field_types(model)
    for name in _object(given, place):
        if name not in types:
            raise Misfit(
                f"{place}.{name[:MAX_KEY_LENGTH]}",
                say("is no field. There are: {names}", names=", ".join(types)),
            )
    return {name: convert(types[name], value, f"{place}.{name}", name) for name, value in given.items()}


def convert(kind: Any, given: Any, place: str, field: str) -> Any:
    # The pool works out for itself which files it holds.
    if given is None or kind is StoredFile:
        return None
    if kind is Any:
        return _anything(given, place)
    if is_model(kind):
        return _model(kind, given, place)
    if get_origin(kind) is list:
        if not isinstance(given, list):
            raise Misfit(place, say("must be a list"))
        (item_kind,) = get_args(kind)
        items = [convert(item_kind, item, f"{place}[{n}]", field) for n, item in enumerate(given)]
        if is_model(item_kind) and None in items:
            raise Misfit(f"{place}[{items.index(None)}]", say("holds no value"))
        return [item for item in items if item is not None]
    if get_origin(kind) is dict:
        key_kind, item_kind = get_args(kind)
        converted = {
            convert_key(key_kind, key, place): convert(item_kind, item, f"{place}.{key}", field)
            for key, item in _object(given, place).items()
        }
        if len(converted) < len(given):
            raise Misfit(place, say("has two keys that mean the same"))
        return converted
    if kind is bool:
        if not isinstance(given, bool):
            raise Misfit(place, say("must be true or false"))
        return given
    try:
        return cleaner(field, kind)(
            _text(given, place, numeric=kind in (DecimalText, int) or field == "values")
        )
    except ValueError as problem:
        raise Misfit(place, phrase_of(problem)) from None


def cleaner(field: str, kind: Any) -> Callable[[str], Any]:
    return _BY_FIELD.get(field) or _BY_TYPE.get(kind, values.line)


def convert_key(kind: Any, key: str, place: str) -> str:
    cleaned = values.line(key)
    if not cleaned or len(cleaned) > MAX_KEY_LENGTH:
        raise Misfit(
            place, say("has a key that is empty, or longer than {limit} characters", limit=MAX_KEY_LENGTH)
        )
    return values.language(cleaned) if kind == Language else cleaned


def filled(fields: dict[str, Any]) -> dict[str, Any]:
    """Without what is None, also inside a keyed field."""
    return {
        name: {key: item for key, item in value.items() if item is not None}
        if isinstance(value, dict)
        else value
        for name, value in fields.items()
        if value is not None
    }


def _model(model: Any, given: Any, place: str) -> msgspec.Struct | None:
    fields = filled(convert_fields(model, given, place))
    if not any(value or value == 0 for value in fields.values()):
        return None
    required = [field.name for field in msgspec.structs.fields(model) if field.required]
    made: msgspec.Struct = model(**dict.fromkeys(required) | fields)
    return made


def _object(given: Any, place: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise Misfit(place, say("must be an object"))
    for name in given:  # Before a message quotes it.
        _text(name, place, numeric=False)
    return given


def _text(given: Any, place: str, numeric: bool) -> str:
    """A code must be a string, or it may already have lost its leading zeros."""
    if numeric and isinstance(given, bool):
        return str(given).lower()
    if numeric and isinstance(given, int | Decimal):
        return values.decimal(str(given)) or ""
    if not isinstance(given, str):
        raise Misfit(place, say("must be a number or a string") if numeric else say("must be a string"))
    if "\0" in given:
        raise Misfit(place, say("holds a NUL character"))
    return given


def _anything(given: Any, place: str) -> Any:
    match given:
        case dict():
            return {key: _anything(item, f"{place}.{key}") for key, item in _object(given, place).items()}
        case list():
            return [_anything(item, f"{place}[{n}]") for n, item in enumerate(given)]
        case Decimal():
            return convert(DecimalText, given, place, "")
        case str():
            return _text(given, place, False)
    return given
