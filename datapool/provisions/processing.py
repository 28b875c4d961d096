"""One run of a provision: from `processing` to its report, or to its failure."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

import msgspec
from msgspec.structs import astuple
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import THE_POOL
from datapool.database import FILES_LOCK, now
from datapool.phrases import say
from datapool.pool import Connections, Pool
from datapool.provisions import earlier
from datapool.provisions.answers import given_answers, open_questions
from datapool.provisions.automatic import why_not_automatically
from datapool.provisions.models import Provision, Run, State, findings
from datapool.provisions.opening import Fatal, check_tops, opened
from datapool.provisions.preferences import rules_for
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.pipeline import stage
from datapool.provisions.staging.recalculation import stage_recalculation
from datapool.provisions.staging.restore import stage_reverse
from datapool.provisions.staging.writer import Writer, discard
from datapool.provisions.states import move
from datapool.provisions.summary import ALWAYS_FILLED, MAX_UNKNOWN_VALUES, OUTCOMES, Summary
from datapool.validators.framework import Finding
from datapool.validators.master import check_fill_rates
from datapool.validators.package import PROCESSING_FAILED, check_package, presets
from datapool.validators.reference_data import checks_not_run

MAX_ATTEMPTS = 3
SECONDS_BETWEEN_PROGRESS = 0.25

Watcher = Callable[[Provision], None]


def process(pool: Pool, session: Session, provision: Provision, watch: Watcher) -> None:
    """The caller holds the lane's lease on this session's connection."""
    if provision.attempts >= MAX_ATTEMPTS:
        message = say(
            "Processing broke off {times} times, for no reason found in the file.", times=MAX_ATTEMPTS
        )
        fail(pool, session, provision, PROCESSING_FAILED.finding(message))
        return
    asked_before = set(provision.summary.questions)
    _discard_run(pool, provision)
    run = _new_run(session, provision)
    move(session, THE_POOL, provision, State.processing, run_id=run.id, attempts=provision.attempts + 1)
    session.commit()

    published = earlier.last_published_run(session, provision.supplier_id)
    job = Job(
        pool,
        run.id,
        provision.supplier_id,
        provision.channel_id,
        today=pool.settings.today(),
        rules=rules_for(pool, session, provision.supplier),
        recent_reports=earlier.recent_reports(session, provision.supplier_id),
        progress=_progress(session, provision, watch),
        connections=Connections(pool),
    )
    job.progress("Reading the file", 0, 0)
    with closing(job.connections):
        try:
            summary = _stage(job, session, provision)
        except Fatal as fatal:
            fail(pool, session, provision, fatal.finding)
            return
        summary.follow(published.summary if published else Summary())
        _report(job, summary, [*earlier.dropped_mutations(session, provision, published), *_falling(summary)])
    _rest(session, provision, run, summary, asked_before)


def _stage(job: Job, session: Session, provision: Provision) -> Summary:
    if provision.is_recalculation:
        return stage_recalculation(job, provision.cleared_attributes or ())
    if provision.restores_id:
        return stage_reverse(job, session.get_one(Provision, provision.restores_id).run_id or 0)
    given = given_answers(provision)
    with opened(
        job.pool, session, provision, job.connections.own, {**job.rules.answers, **given}
    ) as delivery:
        if delivery.enclosures:
            # Held until the run's connections close, by when its versions name what it has stored.
            job.connection.execute("SELECT pg_advisory_lock_shared(%s, 0)", [FILES_LOCK])
        choices = delivery.parameters.choices
        answers = {**job.rules.answers, **presets(choices), **given}
        summary = stage(replace(job, rules=replace(job.rules, answers=answers)), delivery)
        _report(
            job, summary, job.rules.weighed(check_package(delivery.supplier_glns, delivery.flaws, choices))
        )
        _report(job, summary, check_tops(delivery, job.rules))
        summary.data_files = [one.name for one in delivery.data_files]
        if delivery.matched:
            summary.missing_columns, summary.new_columns, summary.likely_renames = astuple(
                delivery.matched.columns
            )
        summary.not_run = checks_not_run(delivery.schema, job.rules)
    summary.answers = {code: answer for code, answer in answers.items() if code in summary.questions}
    return summary


def _report(job: Job, summary: Summary, found: list[Finding]) -> None:
    writer = Writer(job)
    writer.report(found)
    summary.add(writer.finish())


def _falling(summary: Summary) -> Iterator[Finding]:
    for kind in OUTCOMES:
        filled = summary.of(kind).filled
        yield from check_fill_rates(kind, filled.before, filled.after, ALWAYS_FILLED)


def _rest(session: Session, provision: Provision, run: Run, summary: Summary, asked_before: set[str]) -> None:
    summary.unknown_values = dict(Counter(summary.unknown_values).most_common(MAX_UNKNOWN_VALUES))
    unanswered = {check.code for check in open_questions(summary, provision.answers)}
    automatic = bool(provision.parameters.publish_automatically)
    if automatic:
        summary.held_because = why_not_automatically(provision, summary, bool(unanswered))
        automatic = not summary.held_because
    run.result, run.finished_at = msgspec.to_builtins(summary), now()
    if unanswered:
        # Whoever is answering the questions one by one has had the mail about them.
        move(
            session,
            THE_POOL,
            provision,
            State.waiting,
            mail=bool(unanswered - asked_before),
            attempts=0,
            reminded=False,
        )
        return
    move(session, THE_POOL, provision, State.staged, mail=not automatic, attempts=0, reminded=False)
    if automatic:
        move(session, THE_POOL, provision, State.approved, "automatically", publish_at=now(), automatic=True)


def fail(pool: Pool, session: Session, provision: Provision, finding: Finding) -> None:
    _discard_run(pool, provision)
    run, summary = provision.run or _new_run(session, provision), Summary()
    message = msgspec.json.encode(finding.message).decode()
    session.execute(
        insert(findings).values(
            msgspec.structs.asdict(finding) | {"run_id": run.id, "message": message, "known": False}
        )
    )
    summary.count_findings([finding], [False])
    run.result, run.finished_at = msgspec.to_builtins(summary), now()
    reason = str(finding.message)
    move(session, THE_POOL, provision, State.failed, reason, reason=reason, run_id=run.id)


def _new_run(session: Session, provision: Provision) -> Run:
    last = session.scalar(select(func.max(Run.number)).filter_by(provision_id=provision.id))
    session.add(run := Run(provision_id=provision.id, number=(last or 0) + 1))
    session.flush()
    return run


def _discard_run(pool: Pool, provision: Provision) -> None:
    if provision.run_id:
        with pool.connect() as connection:
            discard(connection, provision.run_id)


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
