"""What a run takes from its supplier's earlier provisions."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.phrases import mark, say
from datapool.provisions.models import Provision, Publication, Run
from datapool.provisions.review import DROP_REASONS
from datapool.validators.framework import Finding
from datapool.validators.package import DROPPED_MUTATION

MAX_REPORTS_BACK = 50


def last_published_run(session: Session, supplier_id: int) -> Run | None:
    published = select(Run).join(Publication).where(Publication.supplier_id == supplier_id)
    return session.scalar(published.order_by(Publication.id.desc()).limit(1))


def recent_reports(session: Session, supplier_id: int) -> list[int]:
    """The published runs, back to the last complete provision. A finding that one of them had is known."""
    published = (
        select(Publication.run_id, Provision.type).join(Provision).where(Provision.supplier_id == supplier_id)
    )
    runs = []
    for run_id, provision_type in session.execute(
        published.order_by(Publication.id.desc()).limit(MAX_REPORTS_BACK)
    ):
        runs.append(run_id)
        if provision_type == "complete":
            break
    return runs


def dropped_mutations(session: Session, provision: Provision, published: Run | None) -> Iterator[Finding]:
    """Each is named until a report that names it has been published."""
    dropped = select(Provision).filter_by(supplier_id=provision.supplier_id, dropped=True, restores_id=None)
    dropped = dropped.where(Provision.type.is_distinct_from("complete")).order_by(Provision.id)
    dropped = dropped.where(Provision.cleared_attributes.is_(None) | (Provision.reason != "superseded"))
    for other in session.scalars(
        dropped.where(Provision.state_since > published.finished_at) if published else dropped
    ):
        template = (
            mark("Provision {id} ({file}), a mutation, was dropped: {reason}.")
            if other.type
            else mark("Provision {id} ({file}), unread and perhaps a mutation, was dropped: {reason}.")
        )
        reason = say(other.reason) if other.reason in DROP_REASONS else other.reason
        yield DROPPED_MUTATION.finding(
            say(template, id=str(other.id), file=other.name, reason=reason), value=str(other.id)
        )
