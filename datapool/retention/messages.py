"""Mail that is not waiting to be sent, and the webhooks' delivery logs."""

from datetime import datetime

from sqlalchemy.orm import Session

from datapool.retention.batches import Deleted, batches, delete

_OLD = {"mails": "due_at IS NULL AND created_at < :before", "webhook_attempts": "at < :before"}


def prune(session: Session, before: datetime) -> Deleted:
    for table, old in _OLD.items():
        for batch in batches(session, f"SELECT id FROM {table} WHERE {old}", before=before):
            yield table, delete(session, f"DELETE FROM {table} WHERE id = ANY(:batch)", batch=batch)
