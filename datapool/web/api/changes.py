"""The change feed."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from flask import Response

from datapool.consumers.changes import MAX_SCANNED, ChangeFilter, ChangePage, read_changes
from datapool.web.api.base import DEFAULT_LIMIT, blueprint
from datapool.web.api.operations import operation
from datapool.web.api.shapes import Change
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import LongText, Text, listed

MAX_LIMIT = MAX_SCANNED
_PIECE = 50


class FeedParameters(msgspec.Struct):
    cursor: Text | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT
    supplier: LongText | None = None
    kind: Text | None = None
    changed: LongText | None = None


class Feed(msgspec.Struct):
    items: list[Change]
    next_cursor: str
    has_more: bool


@blueprint.get("/changes")
@operation(Feed)
def changes(query: FeedParameters) -> Response:
    """Every new, changed, expired and removed record, in commit order.

    `next_cursor` is always there to poll with. `supplier`, `kind` and `changed` take lists with commas.
    """
    only = ChangeFilter(listed(query.supplier), listed(query.kind), listed(query.changed))
    page = read_changes(the_pool(), the_actor(), query.cursor, query.limit, only)
    return Response(_in_pieces(page), mimetype="application/json")


def _in_pieces(page: ChangePage) -> Iterator[bytes]:
    """Small buffers are reused where one large one is not, and the client reads while the rest is written."""
    yield b'{"items":['
    for start in range(0, len(page.items), _PIECE):
        yield b"," * bool(start) + b",".join([one.json() for one in page.items[start : start + _PIECE]])
    yield b"],%b" % msgspec.json.encode({"next_cursor": page.next_cursor, "has_more": page.has_more})[1:]
