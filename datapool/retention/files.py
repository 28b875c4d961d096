"""Old uploads, and the pictures and documents that no version names."""

from datetime import datetime
from itertools import islice

from sqlalchemy import func, select, text, update
from sqlalchemy.orm import Session

from datapool.accounts.models import Channel
from datapool.database import FILES_LOCK, now
from datapool.media.store import MEDIA, media_key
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
    listed = (stored.key.rpartition("/")[2] for stored in store.list(MEDIA))
    while hashes := list(islice(listed, BATCH_FILES)):
        if unnamed := _unnamed(session, hashes):
            _hold_files(session)
            unnamed = _unnamed(session, unnamed)
        for sha256 in unnamed:
            store.delete(thumbnail_key(sha256))
            store.delete(media_key(sha256))
        yield "media", len(unnamed)


def _unnamed(session: Session, hashes: list[str]) -> list[str]:
    return list(session.scalars(_UNNAMED, {"hashes": hashes}))


def _hold_files(session: Session) -> None:
    """Until the commit. Waiting for the lock would hold up all who ask for it later."""
    if not session.scalar(select(func.pg_try_advisory_xact_lock(FILES_LOCK, 0))):
        raise InUse
