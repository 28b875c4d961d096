"""The API's description, for programs and as a page. It holds no data, so it needs no sign-in."""

from typing import Any

import msgspec
from flask import Blueprint, Response, current_app, render_template

from datapool.web.api.base import json_response
from datapool.web.api.openapi import document
from datapool.web.context import the_pool

blueprint = Blueprint("api_docs", __name__)


@blueprint.get("/api/v1/openapi.json")
def openapi() -> Response:
    return json_response(msgspec.json.encode(document(current_app, the_pool().settings.url)))


@blueprint.get("/docs/api")
def page() -> str:
    described = document(current_app, the_pool().settings.url)
    subjects: dict[str, list[tuple[str, str, Any]]] = {}
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            subjects.setdefault(operation["tags"][0], []).append((method.upper(), path, operation))
    return render_template("api_docs.html", document=described, subjects=subjects)
