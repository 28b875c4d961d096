"""What old publications leave behind: the versions that they replaced, their traces and their findings.

A version goes with the publication that replaced it. So the version that each record had at the horizon
stays, and a publication after the horizon keeps both sides of its changes.
"""

from datetime import datetime

from sqlalchemy import exists, select, text, update
from sqlalchemy.orm import Session

from datapool.database import now
from datapool.master.positions import positions
from datapool.master.tables import deleting
from datapool.provisions.earlier import recent_reports
from datapool.provisions.models import ENDED, Provision, Publication, findings
from datapool.retention.batches import Deleted, batches, delete, delete_of_run

_REPLACING = "SELECT record_id FROM versions WHERE run_id = :run AND previous_run_id IS NOT NULL"
_REPLACED = """
    USING versions v
    WHERE v.run_id = :run AND v.record_id = ANY(:batch)
        AND (t.run_id, t.record_id) = (v.previous_run_id, v.record_id)
"""
_EARLIER_RUNS = text(
    "SELECT DISTINCT previous_run_id FROM versions WHERE run_id = :run AND previous_run_id IS NOT NULL"
)
# A trace stays while it made a version that is kept, or its channel mapping is a copy of it.
_SPENT_TRACE = """
    NOT EXISTS (
        SELECT FROM versions
        WHERE (run_id, record_id) = (t.run_id, t.article_id) AND t.article_run_id = t.run_id
    )
    AND NOT EXISTS (
        SELECT FROM versions
        WHERE (run_id, record_id) = (t.run_id, t.product_id) AND t.product_run_id = t.run_id
    )
    AND NOT EXISTS (
        SELECT FROM channel_mappings m
        WHERE (m.key, m.run_id) = (t.key, t.run_id)
            AND m.channel_id = (
                SELECT channel_id FROM runs JOIN provisions p ON p.id = provision_id WHERE runs.id = :run
            )
    )
"""
_SPENT_SOURCE = """
    batch NOT IN (SELECT DISTINCT source_batch FROM traces WHERE run_id = :run AND source_batch IS NOT NULL)
"""


def prune(session: Session, before: datetime) -> Deleted:
    old = select(Publication).join(Provision).where(Publication.published_at < before)
    due = old.where(Provision.pruned_at.is_(None) | Provision.pruning)
    for supplier_id in session.scalars(due.with_only_columns(Publication.supplier_id).distinct()).all():
        own = session.scalars(due.where(Publication.supplier_id == supplier_id).order_by(Publication.id))
        yield from _prune_in_order(session, list(own))
    yield from _prune_findings(session)


def _prune_in_order(session: Session, publications: list[Publication]) -> Deleted:
    """Only a version names the one before it, so a supplier's oldest must go first."""
    pruned, thinned = [], set()
    for publication in publications:
        if not _claim(session, publication):
            break
        pruned.append(publication.provision_id)
        run_id = publication.run_id
        thinned |= {run_id, *session.scalars(_EARLIER_RUNS, {"run": run_id})}
        for batch in batches(session, _REPLACING, run=run_id):
            for table in ("stored_files", "versions"):
                yield table, delete(session, deleting(table, _REPLACED), run=run_id, batch=batch)
    for run_id in sorted(thinned):
        yield from delete_of_run(session, "traces", "key", run_id, _SPENT_TRACE)
        yield from delete_of_run(session, "sources", "batch", run_id, _SPENT_SOURCE)
    for provision_id in pruned:
        session.execute(update(Provision).filter_by(id=provision_id).values(pruning=False))
    yield "reports", len(pruned)


def _claim(session: Session, publication: Publication) -> bool:
    """Tells readers before anything goes. False while a restore of it is under way."""
    own = update(Provision).filter_by(id=publication.provision_id)
    # This comes first: its row lock waits for a restore that is just being queued.
    session.execute(own.values(pruned_at=now(), pruning=True))
    restoring = exists().where(
        Provision.supplier_id == publication.supplier_id,
        Provision.restores_id == publication.provision_id,
        Provision.state.not_in(ENDED),
    )
    if session.scalar(select(restoring)):
        session.rollback()
        return False
    session.execute(update(positions).filter_by(id=publication.id).values(horizon=True))
    session.commit()
    return True


def _prune_findings(session: Session) -> Deleted:
    """But for those that tell the supplier's next report which of its findings are new."""
    first = select(findings.c.run_id).filter_by(run_id=Publication.run_id).order_by(findings.c.check).limit(1)
    left = select(Publication.supplier_id, Publication.run_id).join(Provision)
    left = left.where(Provision.pruned_at.is_not(None), first.scalar_subquery().is_not(None))
    for supplier_id, run_id in session.execute(left).all():
        if run_id not in recent_reports(session, supplier_id):
            yield from delete_of_run(session, "findings", "ctid", run_id)
