"""The OpenAPI document, derived from the routes and their types."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from flask import Flask
from werkzeug.routing import Rule

from datapool.web.api.base import blueprint
from datapool.web.api.operations import Operation, operation_of
from datapool.web.errors import Problem

Json = dict[str, Any]

_VARIABLE = re.compile(r"<(?:(\w+):)?(\w+)>")
_ID, _NAME = Annotated[int, msgspec.Meta(ge=0)], Annotated[str, msgspec.Meta(min_length=1)]
_INTRODUCTION = (
    "Send a token as `Authorization: Bearer TOKEN`. Errors follow RFC 9457. An unknown or empty parameter is "
    "an error, so a typing mistake never widens a query. Money and measures are exact decimals in strings."
)


def document(app: Flask, pool_url: str) -> Json:
    schemas, paths = _Schemas(), dict[str, Json]()
    for rule in app.url_map.iter_rules():
        view = app.view_functions[rule.endpoint]
        if declared := operation_of(view):
            for method in (rule.methods or set()) - {"HEAD", "OPTIONS"}:
                paths.setdefault(_VARIABLE.sub(r"{\2}", rule.rule), {})[method.lower()] = {
                    "operationId": rule.endpoint.removeprefix(f"{blueprint.name}."),
                    "tags": [view.__module__.rpartition(".")[2].replace("_", " ")],
                    **_describe(declared, rule, schemas),
                }
    return {
        "openapi": "3.1.0",
        "info": {"title": "datapool", "version": version("datapool"), "description": _INTRODUCTION},
        "servers": [{"url": pool_url}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": dict(sorted(schemas.components.items())),
        },
    }


class _Schemas:
    """JSON Schemas, and the components that they refer to."""

    def __init__(self) -> None:
        self.components: Json = {}

    def of(self, kind: Any) -> Json:
        if kind is bytes:
            return {"type": "string", "format": "binary"}
        [schema], components = msgspec.json.schema_components(
            [kind], ref_template="#/components/schemas/{name}"
        )
        for name, component in components.items():
            if self.components.setdefault(name, component) != component:
                raise TypeError(f"Two of the API's types are called {name}. Rename one.")
        return schema


def _describe(declared: Operation, rule: Rule, schemas: _Schemas) -> Json:
    summary, _, description = declared.description.partition("\n\n")
    described = {
        "summary": summary,
        "description": " ".join(description.split()),
        "parameters": list(_parameters(declared, rule, schemas)),
        "responses": _responses(declared, schemas),
    }
    if declared.bodies:
        content = {media_type: {"schema": schemas.of(kind)} for media_type, kind in declared.bodies.items()}
        described["requestBody"] = {"content": content}
    return described


def _parameters(declared: Operation, rule: Rule, schemas: _Schemas) -> Iterator[Json]:
    for converter, name in _VARIABLE.findall(rule.rule):
        yield _parameter(name, "path", schemas.of(_ID if converter == "int" else _NAME), required=True)
    for field in msgspec.structs.fields(declared.query):
        schema = _without_null(schemas.of(field.type))
        if field.default and not field.required and field.default is not msgspec.NODEFAULT:
            schema["default"] = field.default
        yield _parameter(field.name, "query", schema, field.required)
    for name, kind in {**declared.headers, **({"If-None-Match": str} if declared.etag else {})}.items():
        yield _parameter(name, "header", schemas.of(kind), required=False)


def _parameter(name: str, place: str, schema: Json, required: bool) -> Json:
    description = schema.pop("description", "")
    return {"name": name, "in": place, "required": required, "description": description, "schema": schema}


def _without_null(schema: Json) -> Json:
    """A query string has no null: the parameter is left out."""
    choices = [one for one in schema.get("anyOf", ()) if one != {"type": "null"}]
    if len(choices) != 1:
        return schema
    return {**choices[0], **{name: value for name, value in schema.items() if name != "anyOf"}}


def _responses(declared: Operation, schemas: _Schemas) -> Json:
    success: Json = {"description": HTTPStatus(declared.status).phrase}
    responses = {str(declared.status): success}
    if declared.reply:
        media_type = "*/*" if declared.reply is bytes else "application/json"
        success["content"] = {media_type: {"schema": schemas.of(declared.reply)}}
    if declared.etag:
        success["headers"] = {"ETag": {"required": True, "schema": {"type": "string"}}}
        responses["304"] = {"description": "The answer still has the ETag in `If-None-Match`"}
    problem = {"application/problem+json": {"schema": schemas.of(Problem)}}
    return responses | {"4XX": {"description": "Refused, and `detail` says why", "content": problem}}
