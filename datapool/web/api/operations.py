"""Declaring a route. The OpenAPI document is made from the same types that read its requests."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import msgspec
from flask import Response, request

from datapool.web.api.base import NoParameters, read_body
from datapool.web.parameters import read_exactly

View = Callable[..., Response]


class Listing[T](msgspec.Struct):
    items: list[T]
    next_cursor: Annotated[str | None, msgspec.Meta(description="The next page's `cursor`, or null.")]


@dataclass(frozen=True)
class Operation:
    description: str
    query: type[msgspec.Struct]
    # By media type.
    bodies: Mapping[str, Any]
    headers: Mapping[str, Any]
    reply: Any
    status: int
    etag: bool


def operation(
    reply: Any,
    status: int = 200,
    *,
    etag: bool = False,
    uploads: Mapping[str, Any] | None = None,
    headers: Mapping[str, Any] | None = None,
) -> Callable[[View], View]:
    """Goes below `@blueprint.get`. The view's docstring describes the route, its first line in short.

    A view that has a parameter `query` or `body` gets the query string or the JSON body as that struct.
    `reply` is the answer's type: `bytes` for a file, and None for nothing. With `etag`, an answer that the
    caller already holds is a 304. `uploads` and `headers` give the types of what the view reads for itself.
    """

    def declare(view: View) -> View:
        types = inspect.get_annotations(view, eval_str=True)
        query, body = types.get("query"), types.get("body")

        @wraps(view)
        def serve(**arguments: Any) -> Response:
            given = read_exactly(query or NoParameters)
            if query:
                arguments["query"] = given
            if body:
                arguments["body"] = read_body(body)
            response = view(**arguments)
            return _conditional(response) if etag else response

        bodies = {"application/json": body} if body else uploads or {}
        declared = Operation(
            inspect.getdoc(view) or "", query or NoParameters, bodies, headers or {}, reply, status, etag
        )
        vars(serve)["operation"] = declared
        return serve

    return declare


def operation_of(view: Callable[..., Any]) -> Operation | None:
    return getattr(view, "operation", None)


def _conditional(response: Response) -> Response:
    """The tag is a hash of what this caller gets, so it tells nothing about what they do not."""
    response.add_etag()
    response.headers["Cache-Control"] = "private, no-cache"
    if "If-None-Match" in request.headers:
        response.make_conditional(request)
    return response
