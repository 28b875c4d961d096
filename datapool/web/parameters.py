"""Query strings and forms, read into typed structs. What does not fit is a 400 that names it."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any

import msgspec
from flask import request
from msgspec.structs import FieldInfo
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from datapool.database import MAX_POOL_ID
from datapool.errors import PoolError
from datapool.phrases import Phrase, say
from datapool.web.context import the_pool

Text = Annotated[str, msgspec.Meta(max_length=500)]
LongText = Annotated[str, msgspec.Meta(max_length=6000)]
MAX_TYPED_LENGTH = 15_000
# Browsers count a line break as one character, and send it as two.
TypedLines = Annotated[str, msgspec.Meta(max_length=2 * MAX_TYPED_LENGTH)]
PoolId = Annotated[int, msgspec.Meta(ge=0, le=MAX_POOL_ID)]
Cursor = PoolId

# Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")


class Paging(msgspec.Struct):
    cursor: Cursor = 0


class Noted(msgspec.Struct):
    note: Text = ""


def described(text: str) -> msgspec.Meta:
    """For the API's documents."""
    return msgspec.Meta(description=text)


def read[S: msgspec.Struct](kind: type[S], given: MultiDict[str, str]) -> S:
    """For pages, whose forms send their empty fields too."""
    values = {}
    for field, repeats in _fields(kind).values():
        texts = [text for text in given.getlist(field.name)[: None if repeats else 1] if text.strip()]
        if any("\0" in text for text in texts):
            raise BadRequest(f"The parameter {field.name} holds a NUL character.")
        if texts:
            try:
                values[field.name] = msgspec.convert(texts if repeats else texts[0], field.type, strict=False)
            except msgspec.ValidationError as error:
                raise BadRequest(f"The parameter {field.name} is not valid. {error}.") from None
            # msgspec reads the text `null` as no value, which would drop the filter.
            if values[field.name] is None:
                raise BadRequest(
                    f"The parameter {field.name} is not valid. Leave it out, or give it a value."
                )
        elif field.required:
            raise BadRequest(f"The parameter {field.name} is missing.")
    return kind(**values)


def read_exactly[S: msgspec.Struct](kind: type[S]) -> S:
    """For the API, where a typo or an unset variable must never widen a query."""
    for name, texts in request.args.lists():
        if name not in kind.__struct_fields__:
            known = ", ".join(kind.__struct_fields__) or "none"
            raise BadRequest(f"There is no parameter {name}. This address takes {known}.")
        if (len(texts) > 1 and not _fields(kind)[name][1]) or not all(map(str.strip, texts)):
            raise BadRequest(f"The parameter {name} takes exactly one value.")
    return read(kind, request.args)


@cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, tuple[FieldInfo, bool]]:
    """With each comes whether it may be repeated: a list may, which is empty by default."""
    return {field.name: (field, field.default_factory is list) for field in msgspec.structs.fields(kind)}


def listed(text: str | None) -> list[Any]:
    """With commas between them. An empty one stays, so that a lone comma never widens a query."""
    return [one.strip() for one in text.strip().removesuffix(",").split(",")] if text else []


def moment(text: str, name: str | Phrase) -> datetime:
    """Without an offset, it is in the pool's time zone."""
    try:
        given = datetime.fromisoformat(text)
        return given.replace(tzinfo=given.tzinfo or the_pool().settings.time_zone).astimezone(UTC)
    except ValueError, OverflowError:
        raise PoolError(say("{name} must be a date and time, such as 2030-01-31T09:00.", name=name)) from None


def next_page(default: str) -> str:
    """Where the request asks to go afterwards, if that is on this site."""
    wanted = request.values.get("next", "")
    return wanted if _OWN_PATH.fullmatch(wanted) else default
