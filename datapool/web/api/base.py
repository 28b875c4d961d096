"""What every route of the API shares. It knows callers by their Bearer token only, never by a cookie."""

from collections.abc import Iterable
from typing import Annotated

import msgspec
from flask import Blueprint, Response, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from datapool.accounts.tokens import actor_by_token
from datapool.web.context import the_pool

blueprint = Blueprint("api", __name__, url_prefix="/api/v1")

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000
Limit = Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT, description=f"Items on a page, up to {MAX_LIMIT:,}.")]


class Body(msgspec.Struct, forbid_unknown_fields=True):
    pass


class NoParameters(msgspec.Struct):
    pass


@blueprint.before_request
def _identify() -> None:
    given = request.authorization
    token = given.token if given and given.type == "bearer" else None
    g.actor = actor_by_token(the_pool(), token) if token else None
    if not g.actor:
        raise Unauthorized(
            "This token is unknown or revoked." if token else "Send the header Authorization: Bearer TOKEN.",
            www_authenticate=WWWAuthenticate("Bearer", {"realm": "datapool"}),
        )


def read_body[S: msgspec.Struct](kind: type[S]) -> S:
    try:
        return msgspec.json.decode(request.get_data() or b"{}", type=kind)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"The JSON body is not valid. {error}.") from None


def json_list(items: Iterable[bytes], cursor: int | str | None, **more: object) -> Response:
    rest = msgspec.json.encode({"next_cursor": str(cursor) if cursor else None, **more})
    return json_response(b'{"items":[%b],%b' % (b",".join(items), rest[1:]))


def json_response(body: bytes, status: int = 200) -> Response:
    return Response(body, status, mimetype="application/json")


def json_as(shape: type[msgspec.Struct], stored: object) -> bytes:
    """The attributes that the shape names."""
    return msgspec.json.encode(msgspec.convert(stored, shape, from_attributes=True))
