"""One round of pruning: by one process at a time, in short transactions, and safe to break off anywhere."""

import logging
from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from datapool.database import PRUNING_LOCK, now
from datapool.errors import Conflict
from datapool.leases import lease, leased
from datapool.pool import Pool
from datapool.retention import files, history, messages, staging
from datapool.retention.batches import Deleted
from datapool.retention.models import THE_PRUNING, Pruning
from datapool.storage.identity import require_own_store

log = logging.getLogger(__name__)

EVERY, RETRY_AFTER = timedelta(days=1), timedelta(hours=1)


def unattended(pool: Pool) -> list[int]:
    """In the form that a crew takes."""
    with pool.transaction() as session:
        rests = session.scalar(select(exists().where(Pruning.due_at > now()) | leased(PRUNING_LOCK).exists()))
    return [] if rests else [THE_PRUNING]


def prune_if_due(pool: Pool, _: int = THE_PRUNING) -> None:
    with lease(pool, PRUNING_LOCK, THE_PRUNING) as session:
        if session and not session.scalar(select(exists().where(Pruning.due_at > now()))):
            _prune(pool, session)


def prune(pool: Pool) -> tuple[Counter[str], bool]:
    """Returns how many of each kind were deleted, and whether that was all."""
    with lease(pool, PRUNING_LOCK, THE_PRUNING) as session:
        if not session:
            raise Conflict("Another process is pruning the pool now.")
        return _prune(pool, session)


def described(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} {count:,}" for kind, count in sorted(counts.items()) if count) or "nothing"


def _prune(pool: Pool, session: Session) -> tuple[Counter[str], bool]:
    pruning = session.merge(Pruning(id=THE_PRUNING, due_at=now() + RETRY_AFTER))
    session.commit()
    require_own_store(pool)
    counts: Counter[str] = Counter()
    try:
        for kind, count in _steps(pool, session):
            session.commit()
            counts[kind] += count
    except files.InUse:
        session.commit()
        log.info("Pruned %s. Files are in use, and wait for the next round", described(counts))
        return +counts, False
    pruning.due_at, pruning.finished_at = now() + EVERY, now()
    session.commit()
    log.info("Pruned %s", described(counts))
    return +counts, True


def _steps(pool: Pool, session: Session) -> Deleted:
    settings = pool.settings
    # A rejected provision's changes are shown against versions that are history by now.
    yield from staging.prune(session, _ago(min(settings.keep_rejected_days, settings.keep_history_days)))
    yield from history.prune(session, _ago(settings.keep_history_days))
    yield from messages.prune(session, _ago(settings.keep_mail_days))
    yield from files.prune_uploads(session, pool.store, _ago(settings.keep_uploads_days))
    yield from files.prune_media(session, pool.store)


def _ago(days: int) -> datetime:
    return now() - timedelta(days=days)
