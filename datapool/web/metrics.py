"""`/metrics`, for whoever has the one token that opens nothing else."""

from hmac import compare_digest

from flask import Blueprint, Response, request
from prometheus_client.exposition import choose_encoder
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import NotFound, Unauthorized

from datapool.reports.metrics import Metrics
from datapool.web.context import the_pool

blueprint = Blueprint("metrics", __name__)


@blueprint.get("/metrics")
def show() -> Response:
    if not (token := the_pool().settings.metrics_token):
        raise NotFound
    given = request.authorization
    if not (
        given and given.type == "bearer" and compare_digest((given.token or "").encode(), token.encode())
    ):
        raise Unauthorized(
            "Send the header Authorization: Bearer TOKEN, with the value of DATAPOOL_METRICS_TOKEN.",
            www_authenticate=WWWAuthenticate("Bearer", {"realm": "metrics"}),
        )
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return Response(encode(Metrics(the_pool())), content_type=content_type)
