"""A company's webhooks, for a consumer's token or an administrator's personal one."""

from datetime import datetime
from typing import Annotated

import msgspec
from flask import Response, url_for

from datapool.consumers.changes import ChangeFilter
from datapool.records.model import Kind
from datapool.web.api.base import Body, blueprint, json_as, json_list, json_response
from datapool.web.api.operations import Listing, operation
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import LongText, Text
from datapool.web.webhooks import BatchSize
from datapool.webhooks import managing
from datapool.webhooks.models import WebhookState

Start = Annotated[Text, msgspec.Meta(description="`now`, `everything`, or a cursor of the change feed.")]
Names = Annotated[list[Text], msgspec.Meta(max_length=500, description="Empty for all.")]


class NewWebhook(Body):
    url: LongText
    suppliers: Names = []
    kinds: list[Kind] = []
    fields: Names = []
    start: Start = "now"
    batch_size: BatchSize = managing.DEFAULT_BATCH_SIZE
    email: Annotated[Text, msgspec.Meta(description="Who is told when it is suspended.")] = ""


class WebhookChange(Body):
    url: LongText | None = None
    batch_size: BatchSize | None = None
    email: Text | None = None


class Resumption(Body):
    start: Start | None = None


class WebhookStatus(msgspec.Struct):
    id: int
    url: str
    suppliers: list[str]
    kinds: list[Kind]
    fields: list[str]
    batch_size: int
    email: str
    state: WebhookState
    error: str | None
    cursor: Annotated[str | None, msgspec.Meta(description="The receiver has taken all before it.")]
    secret: Annotated[str | msgspec.UnsetType, msgspec.Meta(description="Only when it is new.")] = (
        msgspec.UNSET
    )


class WebhookAttempt(msgspec.Struct):
    at: datetime
    message_id: str
    items: Annotated[int | None, msgspec.Meta(description="How many changes it held. Null in a test.")]
    milliseconds: int
    status: int | None
    error: Annotated[str | None, msgspec.Meta(description="Null if the receiver took it.")]


@blueprint.get("/webhooks")
@operation(Listing[WebhookStatus])
def list_webhooks() -> Response:
    """List your company's webhooks."""
    found = managing.list_webhooks(the_pool(), the_actor())
    return json_list((json_as(WebhookStatus, one) for one in found), None)


@blueprint.post("/webhooks")
@operation(WebhookStatus, 201)
def add_webhook(body: NewWebhook) -> Response:
    """Add a webhook. Only this answer holds its `secret`."""
    only = ChangeFilter(body.suppliers, body.kinds, body.fields)
    added, secret = managing.add_webhook(
        the_pool(), the_actor(), body.url, only, body.start, body.batch_size, body.email
    )
    response = _status(added.id, secret)
    response.status_code, response.location = 201, url_for("api.webhook", webhook_id=added.id)
    return response


@blueprint.get("/webhooks/<int:webhook_id>")
@operation(WebhookStatus)
def webhook(webhook_id: int) -> Response:
    """Fetch a webhook's settings and state."""
    return _status(webhook_id)


@blueprint.post("/webhooks/<int:webhook_id>")
@operation(WebhookStatus)
def change_webhook(webhook_id: int, body: WebhookChange) -> Response:
    """Change where a webhook sends to. What is left out stays."""
    managing.change_webhook(the_pool(), the_actor(), webhook_id, body.url, body.batch_size, body.email)
    return _status(webhook_id)


@blueprint.get("/webhooks/<int:webhook_id>/log")
@operation(Listing[WebhookAttempt])
def webhook_log(webhook_id: int) -> Response:
    """List a webhook's latest attempts, the newest first."""
    attempts = managing.delivery_log(the_pool(), the_actor(), webhook_id)
    return json_list((json_as(WebhookAttempt, one) for one in attempts), None)


@blueprint.post("/webhooks/<int:webhook_id>/test")
@operation(WebhookAttempt)
def test_webhook(webhook_id: int) -> Response:
    """Send a signed test message, and tell how it went."""
    return json_response(json_as(WebhookAttempt, managing.send_test(the_pool(), the_actor(), webhook_id)))


@blueprint.post("/webhooks/<int:webhook_id>/secret")
@operation(WebhookStatus)
def renew_webhook_secret(webhook_id: int) -> Response:
    """Give a webhook a new `secret`, which is used at once."""
    return _status(webhook_id, managing.renew_secret(the_pool(), the_actor(), webhook_id))


@blueprint.post("/webhooks/<int:webhook_id>/suspend")
@operation(WebhookStatus)
def suspend_webhook(webhook_id: int) -> Response:
    """Suspend a webhook. Its changes wait."""
    managing.suspend(the_pool(), the_actor(), webhook_id)
    return _status(webhook_id)


@blueprint.post("/webhooks/<int:webhook_id>/resume")
@operation(WebhookStatus)
def resume_webhook(webhook_id: int, body: Resumption) -> Response:
    """Have a webhook go on at once: where it was, or from `start`."""
    managing.resume(the_pool(), the_actor(), webhook_id, body.start)
    return _status(webhook_id)


@blueprint.post("/webhooks/<int:webhook_id>/delete")
@operation(None, 204)
def delete_webhook(webhook_id: int) -> Response:
    """Delete a webhook and its log."""
    managing.delete_webhook(the_pool(), the_actor(), webhook_id)
    return Response(status=204)


def _status(webhook_id: int, secret: str | msgspec.UnsetType = msgspec.UNSET) -> Response:
    found = managing.get_webhook(the_pool(), the_actor(), webhook_id)
    status = msgspec.convert(found, WebhookStatus, from_attributes=True)
    status.secret = secret
    return json_response(msgspec.json.encode(status))
