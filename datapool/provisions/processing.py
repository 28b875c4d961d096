"""One run of a provision: from `processing` to its report, or to its failure."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import THE_POOL
from datapool.accounts.models import Gln
from datapool.database import now
from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.delivery import Delivery
from datapool.master import tables
from datapool.pool import Pool
from datapool.provisions.models import Provision, Publication, Run, State, findings
from datapool.provisions.queries import uploaded_file
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.pipeline import stage
from datapool.provisions.staging.restore import stage_reverse
from datapool.provisions.states import move
from datapool.provisions.summary import Summary
from datapool.validators.framework import Finding
from datapool.validators.package import DROPPED_MUTATION, PROCESSING_FAILED, UNREADABLE_FILE, check_sender

MAX_ATTEMPTS = 3
SECONDS_BETWEEN_PROGRESS = 0.25

Watcher = Callable[[Provision], None]


class Fatal(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def process(pool: Pool, session: Session, provision: Provision, watch: Watcher) -> None:
    """The caller holds the lane's lease on this session's connection."""
    if provision.attempts >= MAX_ATTEMPTS:
        message = (
            f"Processing broke off {MAX_ATTEMPTS} times, through no fault that the pool can name in the file."
        )
        return fail(session, provision, PROCESSING_FAILED.finding(message))
    if provision.run and not provision.run.finished_at:
        _discard(session, provision.run)
    run = _new_run(session, provision)
    move(session, THE_POOL, provision, State.processing, run_id=run.id, attempts=provision.attempts + 1)
    session.commit()

    progress = _progress(session, provision, watch)
    job = Job(pool, run.id, provision.supplier_id, provision.channel_id, pool.settings.today(), progress)
    progress("Reading the file", 0, 0)
    notes: list[Finding] = []
    try:
        if provision.restores_id:
            summary = stage_reverse(job, session.get_one(Provision, provision.restores_id).run_id or 0)
        else:
            with opened(pool, session, provision, job.rules) as (delivery, notes):
                summary = stage(job, delivery)
    except Fatal as fatal:
        return fail(session, provision, fatal.finding)
    finally:
        job.close()

    last = _last_published_run(session, provision.supplier_id)
    for kind in ("product", "article"):
        summary.of(kind).filled_before = last.summary.of(kind).filled_after if last else {}
    _finish(session, run, summary, [*notes, *_dropped_mutations(session, provision, last)])
    move(session, THE_POOL, provision, State.staged, attempts=0, reminded=False)
    return None


@contextmanager
def opened(
    pool: Pool, session: Session, provision: Provision, rules: bytes = b""
) -> Iterator[tuple[Delivery, list[Finding]]]:
    """The provision's delivery, and the findings on its header. Notes its format and type."""
    try:
        with open_delivery(uploaded_file(pool, provision), pool.settings, provision.type, rules) as delivery:
            provision.format, provision.type = delivery.format, delivery.type
            relevant = (Gln.supplier_id == provision.supplier_id) | Gln.gln.in_(delivery.supplier_glns)
            owners = {row.gln: row.supplier_id for row in session.scalars(select(Gln).where(relevant))}
            session.commit()
            notes = list(check_sender(delivery.supplier_glns, owners, provision.supplier_id))
            if fatal := next((note for note in notes if note.severity == "fatal"), None):
                raise Fatal(fatal)
            yield delivery, notes
    except UnreadableFile as error:
        raise Fatal(UNREADABLE_FILE.finding(str(error), line=error.line)) from None


def fail(session: Session, provision: Provision, finding: Finding) -> None:
    run = provision.run or _new_run(session, provision)
    _discard(session, run)
    _finish(session, run, Summary(), [finding])
    move(session, THE_POOL, provision, State.failed, finding.message, reason=finding.message, run_id=run.id)


def _new_run(session: Session, provision: Provision) -> Run:
    last = session.scalar(select(func.max(Run.number)).filter_by(provision_id=provision.id))
    session.add(run := Run(provision_id=provision.id, number=(last or 0) + 1))
    session.flush()
    return run


def _discard(session: Session, run: Run) -> None:
    for table in (tables.versions, tables.traces, tables.sources, findings):
        session.execute(delete(table).filter_by(run_id=run.id))


def _finish(session: Session, run: Run, summary: Summary, notes: list[Finding]) -> None:
    for note in notes:
        session.execute(insert(findings).values(run_id=run.id, **msgspec.structs.asdict(note)))
        summary.add(Summary(findings={note.check: 1}))
    run.result, run.finished_at = msgspec.to_builtins(summary), now()


def _progress(session: Session, provision: Provision, watch: Watcher) -> Callable[[str, int, int], None]:
    shown_at = 0.0

    def show(step: str, done: int, total: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= SECONDS_BETWEEN_PROGRESS:
            provision.progress = {"step": step, "done": done, "total": total}
            session.commit()
            watch(provision)
            shown_at = time.monotonic()

    return show


def _last_published_run(session: Session, supplier_id: int) -> Run | None:
    published = select(Run).join(Publication).where(Publication.supplier_id == supplier_id)
    return session.scalar(published.order_by(Publication.id.desc()).limit(1))


def _dropped_mutations(session: Session, provision: Provision, last: Run | None) -> Iterator[Finding]:
    """Each is named until a report that names it has been published."""
    dropped = select(Provision).filter_by(supplier_id=provision.supplier_id, dropped=True, restores_id=None)
    if last:
        dropped = dropped.where(Provision.state_since > last.finished_at)
    for other in session.scalars(
        dropped.where(Provision.type.is_distinct_from("complete")).order_by(Provision.id)
    ):
        what = "a mutation" if other.type else "which had not been read and may be a mutation"
        message = f"Provision {other.id} ({other.title}), {what}, was dropped: {other.reason}."
        yield DROPPED_MUTATION.finding(message, value=str(other.id))
