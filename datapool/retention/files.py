"""Old uploads, and the pictures and documents that no version names."""

from datetime import datetime

from sqlalchemy import delete, func, select, text, update
from sqlalchemy.orm import Session

from datapool.accounts.models import Channel
from datapool.database import FILES_LOCK, now
from datapool.master.tables import released_files
from datapool.media.store import media_key
from datapool.media.thumbnails import thumbnail_key
from datapool.provisions.models import ENDED, Provision
from datapool.retention.batches import Deleted
from datapool.storage import Store
from datapool.storage.uploads import upload_key

# A provision that brings pictures waits for at most one batch.
BATCH_FILES = 50

_UNNAMED = text("""
    SELECT wanted FROM unnest(CAST(:hashes AS text[])) AS wanted
    WHERE (SELECT true FROM stored_files WHERE sha256 = wanted LIMIT 1) IS NULL
""")


class InUse(Exception):
    """A backup is reading the files, or a run is storing some and has yet to name them."""


def prune_uploads(session: Session, store: Store, before: datetime) -> Deleted:
    """A channel's last one stays: it is the sample of a channel that has none of its own."""
    kept = select(Provision.id, Provision.file_key).filter_by(file_pruned_at=None)
    kept = kept.where(Provision.file_key.is_not(None))
    last = kept.with_only_columns(func.max(Provision.id)).join(Channel).filter_by(deleted_at=None)
    samples = set(session.scalars(last.group_by(Channel.id)))
    old = kept.where(Provision.state.in_(ENDED), Provision.state_since < before)
    for provision_id, file_key in [row for row in session.execute(old) if row.id not in samples]:
        _hold_files(session)
        session.execute(update(Provision).filter_by(id=provision_id).values(file_pruned_at=now()))
        store.delete(upload_key(file_key or ""))
        yield "uploads", 1


def prune_media(session: Session, store: Store) -> Deleted:
    following, last = select(released_files).order_by(released_files.c.id).limit(BATCH_FILES), 0
    while batch := session.execute(following.where(released_files.c.id > last)).all():
        if unnamed := _unnamed(session, list({row.sha256 for row in batch})):
            _hold_files(session)
            unnamed = [sha256 for sha256 in _unnamed(session, unnamed) if store.find(media_key(sha256))]
        for sha256 in unnamed:
            store.delete(thumbnail_key(sha256))
            store.delete(media_key(sha256))
        session.execute(delete(released_files).where(released_files.c.id.in_(row.id for row in batch)))
        last = batch[-1].id
        yield "media", len(unnamed)


def _unnamed(session: Session, hashes: list[str]) -> list[str]:
    return list(session.scalars(_UNNAMED, {"hashes": hashes}))


def _hold_files(session: Session) -> None:
    """Until the commit. Waiting for the lock would hold up all who ask for it later."""
    if not session.scalar(select(func.pg_try_advisory_xact_lock(FILES_LOCK, 0))):
        raise InUse
