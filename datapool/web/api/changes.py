"""The change feed."""

from typing import Annotated, Any

import msgspec
from flask import Response

from datapool.consumers.changes import ChangeFilter, read_changes
from datapool.web.api.base import DEFAULT_LIMIT, blueprint, json_response
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import LongText, Text, read_exactly

MAX_LIMIT = 5000


class FeedParameters(msgspec.Struct):
    cursor: Text | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT
    supplier: LongText | None = None
    kind: Text | None = None
    changed: LongText | None = None


@blueprint.get("/changes")
def changes() -> Response:
    wanted = read_exactly(FeedParameters)
    only = ChangeFilter(_listed(wanted.supplier), _listed(wanted.kind), _listed(wanted.changed))
    page = read_changes(the_pool(), the_actor(), wanted.cursor, wanted.limit, only)
    rest = msgspec.json.encode({"next_cursor": page.next_cursor, "has_more": page.has_more})
    return json_response(b'{"items":[%b],%b' % (b",".join([one.json() for one in page.items]), rest[1:]))


def _listed(text: str | None) -> list[Any]:
    return [one.strip() for one in text.split(",")] if text else []
