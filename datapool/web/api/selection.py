"""A caller's choice among a record's fields and languages."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import msgspec
from werkzeug.exceptions import BadRequest

from datapool.consumers.catalogue import Published
from datapool.consumers.events import FIELDS
from datapool.records.model import Article, Language, Model, Product
from datapool.records.values import UNKNOWN_LANGUAGE
from datapool.web.api.base import DEFAULT_LIMIT, Limit
from datapool.web.parameters import Cursor, Text, described, listed

_ALWAYS = ("id", "supplier", "modified_at", "kind")


Fields = Annotated[
    Text | None, described("Only these fields, with commas. `id`, `supplier`, `modified_at` and `kind` stay.")
]
Languages = Annotated[Text | None, described("Only texts in these languages, such as `nl,en`.")]
# Numbers stay as they were written.
_decode = msgspec.json.Decoder(float_hook=lambda text: msgspec.Raw(text.encode())).decode


class Selection(msgspec.Struct):
    fields: Fields = None
    language: Languages = None


class PagedSelection(Selection):
    cursor: Cursor = 0
    limit: Limit = DEFAULT_LIMIT


def record_writer(field_list: str | None, language_list: str | None) -> Callable[[Published], bytes]:
    fields, languages = set(listed(field_list)), {code.lower() for code in listed(language_list)}
    if unknown := sorted(fields.difference(FIELDS, _ALWAYS)):
        raise BadRequest(f"The parameter fields names {unknown[0]}. There are {', '.join(sorted(FIELDS))}.")
    if not all((code.isalpha() and len(code) == 2) or code == UNKNOWN_LANGUAGE for code in languages):
        raise BadRequest("The parameter language takes two-letter codes, such as nl,en.")

    def write(published: Published) -> bytes:
        record = _decode(published.json())
        if fields:
            record = {name: value for name, value in record.items() if name in fields or name in _ALWAYS}
        if languages:
            _keep_languages(record, Product if record["kind"] == "product" else Article, languages)
        return msgspec.json.encode(record)

    return write if fields or languages else Published.json


def _keep_languages(value: Any, kind: Any, languages: Collection[str]) -> None:
    """`value` is the JSON of the model's type `kind`."""
    arguments = get_args(kind)
    if get_origin(kind) is dict and arguments[0] == Language:
        for code in value.keys() - languages:
            del value[code]
    elif get_origin(kind) in (dict, list):
        for item in value.values() if isinstance(value, dict) else value:
            _keep_languages(item, arguments[-1], languages)
    elif isinstance(kind, type) and issubclass(kind, Model):
        for name, inner in _collections(kind):
            if name in value:
                _keep_languages(value[name], inner, languages)


@cache
def _collections(model: type[Model]) -> list[tuple[str, Any]]:
    return [
        (one.name, one.type) for one in msgspec.structs.fields(model) if get_origin(one.type) in (dict, list)
    ]
