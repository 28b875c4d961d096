"""What a consumer, a supplier's administrator and the operator can do with webhooks."""

import secrets
import threading
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import email_address
from datapool.consumers.catalogue import require_suppliers
from datapool.consumers.changes import ChangeFilter, current_cursor, read_changes
from datapool.database import MAX_ID, WEBHOOK_LOCK, now
from datapool.errors import Conflict, NotFound, PoolError
from datapool.outbound.urls import parse_url
from datapool.outbound.vault import seal
from datapool.pool import Pool
from datapool.webhooks.messages import log_attempt, message_of, post
from datapool.webhooks.models import Attempt, Webhook

# Fewer than a worker sends at once, so one company's slow receivers leave room for the others.
MAX_WEBHOOKS = 10
DEFAULT_BATCH_SIZE, MAX_BATCH_SIZE = 100, 1000

# A test waits for its receiver in one of the web server's few threads.
_tests = threading.BoundedSemaphore(2)


def list_webhooks(pool: Pool, actor: Actor) -> Sequence[Webhook]:
    with pool.transaction() as session:
        return session.scalars(_managed(actor).order_by(Webhook.id)).all()


def get_webhook(pool: Pool, actor: Actor, webhook_id: int) -> Webhook:
    with pool.transaction() as session:
        return _find(session, actor, webhook_id)


def delivery_log(pool: Pool, actor: Actor, webhook_id: int) -> Sequence[Attempt]:
    """The newest first."""
    with pool.transaction() as session:
        own = select(Attempt).filter_by(webhook_id=_find(session, actor, webhook_id).id)
        return session.scalars(own.order_by(Attempt.id.desc())).all()


def add_webhook(
    pool: Pool,
    actor: Actor,
    url: str,
    only: ChangeFilter,
    start: str = "now",
    batch_size: int = DEFAULT_BATCH_SIZE,
    email: str = "",
) -> tuple[Webhook, str]:
    """Returns it with its secret. `start` is `now`, `everything` or a cursor of the feed."""
    actor.require_manager()
    owner = {"supplier_id": actor.supplier_id, "consumer_id": actor.consumer_id}
    webhook = Webhook(
        **owner, suppliers=list(only.suppliers), kinds=list(only.kinds), fields=list(only.fields)
    )
    if not all(field.isprintable() for field in only.fields):
        raise PoolError("The name of a field holds an invisible character.")
    _set(webhook, url, batch_size, email)
    webhook.cursor, secret = _cursor_for(pool, webhook, start), _new_secret(pool, webhook)
    with pool.transaction() as session:
        require_suppliers(session, actor, webhook.suppliers)
        # Held until the commit, so that two cannot both take the last place.
        session.execute(select(func.pg_advisory_xact_lock(WEBHOOK_LOCK, 0)))
        if session.scalars(select(func.count(Webhook.id)).filter_by(**owner)).one() >= MAX_WEBHOOKS:
            raise Conflict(f"A company has at most {MAX_WEBHOOKS} webhooks. Delete one first.")
        session.add(webhook)
        session.flush()
        session.refresh(webhook)
        actor.audit(session, "added webhook", webhook.title, webhook.supplier_id)
    pool.wake("webhooks")
    return webhook, secret


def change_webhook(
    pool: Pool, actor: Actor, webhook_id: int, url: str | None, batch_size: int | None, email: str | None
) -> None:
    """None leaves a value. The filter stays, since the receiver's copy was built with it."""
    with _changing(pool, actor, webhook_id, "changed") as webhook:
        _set(webhook, url, batch_size, email)
        webhook.due_at = now()


def renew_secret(pool: Pool, actor: Actor, webhook_id: int) -> str:
    with _changing(pool, actor, webhook_id, "renewed secret of") as webhook:
        return _new_secret(pool, webhook)


def suspend(pool: Pool, actor: Actor, webhook_id: int) -> None:
    with _changing(pool, actor, webhook_id, "suspended") as webhook:
        webhook.suspended_at = webhook.suspended_at or now()


def resume(pool: Pool, actor: Actor, webhook_id: int, start: str | None = None) -> None:
    """Also ends the wait after a failure. Without `start`, it goes on where it was."""
    with _changing(pool, actor, webhook_id, "restarted" if start else "resumed") as webhook:
        if start:
            webhook.cursor, webhook.caught_up_to = _cursor_for(pool, webhook, start), 0
            webhook.pending_items = webhook.pending_since = None
        webhook.suspended_at, webhook.error, webhook.failures, webhook.due_at = None, None, 0, now()


def delete_webhook(pool: Pool, actor: Actor, webhook_id: int) -> None:
    with pool.transaction() as session:
        session.delete(webhook := _find(session, actor, webhook_id, hold=True))
        actor.audit(session, "deleted webhook", webhook.title, webhook.supplier_id)


def send_test(pool: Pool, actor: Actor, webhook_id: int) -> Attempt:
    """It is logged, and changes nothing else."""
    webhook = get_webhook(pool, actor, webhook_id)
    if not _tests.acquire(blocking=False):
        raise Conflict("Other tests are under way. Try again in a few seconds.")
    try:
        attempt = post(pool.settings, webhook, message_of(webhook, now(), None))
    finally:
        _tests.release()
    with pool.transaction() as session:
        _find(session, actor, webhook_id, hold=True)
        log_attempt(session, attempt)
    return attempt


def _managed(actor: Actor) -> Select[Webhook]:
    actor.require_manager()
    return select(Webhook).where(*Webhook.open_to(actor))


def _find(session: Session, actor: Actor, webhook_id: int, hold: bool = False) -> Webhook:
    query = _managed(actor).where(Webhook.id == min(webhook_id, MAX_ID))
    webhook = session.scalar(query.with_for_update(of=Webhook) if hold else query)
    if not webhook:
        raise NotFound(f"There is no webhook {webhook_id}.")
    return webhook


@contextmanager
def _changing(pool: Pool, actor: Actor, webhook_id: int, action: str) -> Iterator[Webhook]:
    with pool.transaction() as session:
        yield (webhook := _find(session, actor, webhook_id, hold=True))
        actor.audit(session, f"{action} webhook", webhook.title, webhook.supplier_id)
    pool.wake("webhooks")


def _set(webhook: Webhook, url: str | None, batch_size: int | None, email: str | None) -> None:
    if url is not None:
        parse_url(url.strip(), ("https", "http"))
        webhook.url = url.strip()
    if batch_size is not None:
        webhook.batch_size = batch_size
    if email is not None:
        webhook.email = email.strip() and email_address(email)


def _new_secret(pool: Pool, webhook: Webhook) -> str:
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    webhook.sealed_secret = seal(pool.settings, secret)
    return secret


def _cursor_for(pool: Pool, webhook: Webhook, start: str) -> str:
    if start == "everything":
        # A place and not None: a retry must begin where a batch that may have arrived did.
        return read_changes(pool, webhook.reader, None, 0).next_cursor
    if start == "now":
        return current_cursor(pool, webhook.reader)
    read_changes(pool, webhook.reader, start, 1)  # Refuses one that the feed cannot serve.
    return start
