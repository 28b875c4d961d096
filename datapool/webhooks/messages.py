"""One message: made, signed as Standard Webhooks, posted and logged."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import standardwebhooks
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from datapool.database import now
from datapool.errors import PoolError
from datapool.outbound import http
from datapool.outbound.calls import calling
from datapool.outbound.urls import parse_url
from datapool.outbound.vault import unseal
from datapool.settings import Settings
from datapool.webhooks.models import Attempt, Webhook

ANSWER_SECONDS = 15
LOGGED_ATTEMPTS = 100


class Message(NamedTuple):
    id: str
    body: bytes
    # None in a test.
    items: int | None


def message_of(webhook: Webhook, made_at: datetime, items: Sequence[bytes] | None) -> Message:
    """The id follows from the content, so a receiver that passes over a known id never loses a change."""
    body = b'{"type":"%b","timestamp":"%b","data":{"items":[%b]}}' % (
        b"webhook.test" if items is None else b"records.changed",
        made_at.astimezone(UTC).isoformat().encode(),
        b",".join(items or ()),
    )
    digest = hashlib.sha256(b"%d %b" % (webhook.id, body)).hexdigest()
    return Message(f"msg_{digest[:32]}", body, None if items is None else len(items))


def post(settings: Settings, webhook: Webhook, message: Message) -> Attempt:
    attempt = Attempt(webhook_id=webhook.id, at=now(), message_id=message.id, items=message.items)
    url = parse_url(webhook.url)
    try:
        signer = standardwebhooks.Webhook(unseal(settings, webhook.sealed_secret))
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(attempt.at.timestamp())),
            "webhook-signature": signer.sign(message.id, attempt.at, message.body),
        }
        with (
            calling(settings, url.origin.host, ANSWER_SECONDS) as call,
            http.request(call, "POST", url, headers, message.body) as response,
        ):
            attempt.status = response.status
        if response.status // 100 != 2:
            hint = " Redirects are not followed." if response.status // 100 == 3 else ""
            attempt.error = f"{url.origin.host} answered {http.status_line(response.status)}.{hint}"
    except PoolError as error:
        attempt.error = str(error)
    attempt.milliseconds = (now() - attempt.at) // timedelta(milliseconds=1)
    return attempt


def log_attempt(session: Session, attempt: Attempt) -> None:
    session.add(attempt)
    newest_first = select(Attempt.id).filter_by(webhook_id=attempt.webhook_id).order_by(Attempt.id.desc())
    session.execute(delete(Attempt).where(Attempt.id.in_(newest_first.offset(LOGGED_ATTEMPTS))))
