"""What rejected and failed provisions had staged. Their counts, their reason and their audit lines stay."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.database import now
from datapool.provisions.models import Provision, Run, State
from datapool.retention.batches import Deleted, delete_of_run

_KEYS = {"versions": "record_id", "stored_files": "record_id", "traces": "key", "sources": "batch"}


def prune(session: Session, before: datetime) -> Deleted:
    ended = select(Provision.id).where(Provision.state.in_([State.rejected, State.failed]))
    due = ended.where(Provision.state_since < before, Provision.pruned_at.is_(None) | Provision.pruning)
    for provision_id in session.scalars(due).all():
        provision = session.get_one(Provision, provision_id)
        provision.pruned_at, provision.pruning = now(), True
        session.commit()
        for run_id in session.scalars(select(Run.id).filter_by(provision_id=provision_id)).all():
            for table, key in _KEYS.items():
                yield from delete_of_run(session, table, key, run_id)
            # A failure's one finding is its reason.
            if (provision.state, provision.run_id) != (State.failed, run_id):
                yield from delete_of_run(session, "findings", "ctid", run_id)
        provision.pruning = False
        yield "reports", 1
