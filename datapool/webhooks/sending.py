"""Sending a webhook's batches: one at a time, in the feed's order, each until it is taken."""

import time
from bisect import bisect_right
from datetime import timedelta
from http import HTTPStatus
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from datapool.consumers.changes import CursorGone, snapshot
from datapool.database import WEBHOOK_LOCK, now
from datapool.leases import lease, leased
from datapool.master.positions import last_position, positions
from datapool.outages import is_outage
from datapool.outbound.failures import explained, recipients
from datapool.pool import Pool
from datapool.provisions.notices import send_notice
from datapool.settings import Settings
from datapool.webhooks.messages import log_attempt, message_of, post
from datapool.webhooks.models import Webhook

# Under the mebibyte that web servers commonly take. A larger record goes alone.
MAX_BATCH_BYTES = 1_000_000
# After each failure in a row. The failure after the last wait suspends the webhook.
RETRY_WAITS = (
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (1, 5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 8, 8)),
)
# A webhook that is far behind then lets others go first.
TURN_SECONDS = 5


class Batch(NamedTuple):
    items: list[bytes]
    next_cursor: str
    # The feed's last position if this batch reaches it, and else 0.
    caught_up_to: int


def is_behind() -> ColumnElement[bool]:
    behind = Webhook.caught_up_to < select(func.max(positions.c.id)).scalar_subquery()
    return behind & Webhook.suspended_at.is_(None) & Webhook.owner_is_active()


def _due() -> ColumnElement[bool]:
    return is_behind() & (Webhook.due_at <= now())


def unattended(pool: Pool) -> list[int]:
    """The webhooks that are due with nobody at them, the longest waiting first."""
    query = select(Webhook.id).where(_due(), Webhook.id.not_in(leased(WEBHOOK_LOCK)))
    with pool.transaction() as session:
        return list(session.scalars(query.order_by(Webhook.due_at)))


def send_due(pool: Pool, webhook_id: int) -> None:
    """Returns when nothing is due or its turn is over, and at once if another is at it."""
    turn_ends = time.monotonic() + TURN_SECONDS
    with lease(pool, WEBHOOK_LOCK, webhook_id) as session:
        while session and time.monotonic() < turn_ends:
            session.expunge_all()
            webhook = session.scalar(select(Webhook).filter_by(id=webhook_id).where(_due()))
            session.commit()
            if not webhook:
                return
            _send_next(pool, session, webhook)
            session.commit()


def _send_next(pool: Pool, session: Session, webhook: Webhook) -> None:
    cursor = webhook.cursor
    try:
        batch = _next_batch(pool, webhook)
    except Exception as error:
        if is_outage(error):
            raise  # The receiver has not failed, so the sweeper tries again without a wait.
        gone = isinstance(error, CursorGone)
        reason = "The feed cannot go on from its place. Start it again." if gone else explained(error)
        if _held_at(session, webhook, cursor):
            _fail(pool.settings, session, webhook, reason, final=gone)
        return
    if not _held_at(session, webhook, cursor):
        return
    if batch.items:
        webhook.pending_items, webhook.pending_since = len(batch.items), webhook.pending_since or now()
        message = message_of(webhook, webhook.pending_since, batch.items)
        session.commit()
        attempt = post(pool.settings, webhook, message)
        if not _held_at(session, webhook, cursor):
            return
        log_attempt(session, attempt)
        if attempt.error:
            _fail(pool.settings, session, webhook, attempt.error, final=attempt.status == HTTPStatus.GONE)
            return
    webhook.cursor, webhook.caught_up_to, webhook.due_at = batch.next_cursor, batch.caught_up_to, now()
    webhook.pending_items = webhook.pending_since = webhook.error = None
    webhook.failures = 0


def _next_batch(pool: Pool, webhook: Webhook) -> Batch:
    """It is read anew for a retry, so that it never holds what the receiver may no longer see."""
    limit = min(webhook.batch_size, webhook.pending_items or webhook.batch_size)
    with snapshot(pool, webhook.reader) as feed:
        page = feed.page(webhook.cursor, limit, webhook.only)
        items = [change.json() for change in page.items]
        fitting = max(1, bisect_right(list(accumulate(map(len, items))), MAX_BATCH_BYTES))
        if fitting < len(items):
            page = feed.page(webhook.cursor, fitting, webhook.only)
        reached = 0 if page.has_more else last_position(feed.connection).id
    return Batch(items[:fitting], page.next_cursor, reached)


def _held_at(session: Session, webhook: Webhook, cursor: str) -> bool:
    """Locks and reloads it. False if its owner has deleted it or moved its cursor meanwhile."""
    query = select(Webhook).filter_by(id=webhook.id, cursor=cursor).with_for_update(of=Webhook)
    return session.scalar(query.execution_options(populate_existing=True)) is not None


def _fail(settings: Settings, session: Session, webhook: Webhook, error: str, final: bool) -> None:
    webhook.failures, webhook.error = webhook.failures + 1, error
    if not final and webhook.failures <= len(RETRY_WAITS):
        webhook.due_at = now() + RETRY_WAITS[webhook.failures - 1]
    elif not webhook.suspended_at:
        stop_sending(settings, session, webhook, error)


def stop_sending(settings: Settings, session: Session, webhook: Webhook, reason: str) -> None:
    """Suspends it, and tells its owner."""
    webhook.suspended_at, webhook.error = now(), reason
    text = (
        f"{webhook.title} is suspended:\n\n{reason}\n\n"
        "When you resume it, it goes on with the first change that was not taken. Do so on its page, "
        f"or by POST /api/v1/webhooks/{webhook.id}/resume.\n{settings.url}/webhooks/{webhook.id}\n"
    )
    send_notice(session, recipients(session, webhook), f"{webhook.title} is suspended", text)
