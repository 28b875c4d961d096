"""A file's whole way into STAGING."""

from dataclasses import replace
from functools import partial

from datapool.formats.delivery import Delivery
from datapool.formats.packing import are_many
from datapool.parallel import in_order
from datapool.phrases import mark
from datapool.provisions.staging.batch import Outcome, in_batches, stage_batch
from datapool.provisions.staging.duplicates import without_duplicates
from datapool.provisions.staging.files import bar_contested, find_naming, stage_files
from datapool.provisions.staging.hindsight import Hindsight, find_adrift, find_renumbered
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.numbers import refuse_taken_numbers
from datapool.provisions.staging.outside import outside_of
from datapool.provisions.staging.plan_removal import note_staying
from datapool.provisions.staging.register import Register
from datapool.provisions.staging.removal import (
    ask_about_removal,
    described_behind_refusals,
    find_leaving,
    stage_leaving,
)
from datapool.provisions.staging.shortcut import skip_unchanged
from datapool.provisions.staging.survey import check_whole
from datapool.provisions.staging.writer import Writer, discard
from datapool.provisions.summary import Summary
from datapool.validators.classification import check_releases
from datapool.validators.plans import passed_over
from datapool.validators.survey import Survey


def stage(job: Job, delivery: Delivery, hindsight: Hindsight | None = None) -> Summary:
    job = replace(job, context=delivery.context)
    first_time, hindsight = hindsight is None, Hindsight() if hindsight is None else hindsight
    writer = Writer(job)
    register = Register(job.connection, hindsight.held_products, packs=are_many(delivery.pieces))

    # Settle numbers that come twice, and pass over what has not changed since the last delivery.
    distinct = without_duplicates(delivery, job.rules)
    writer.report(distinct.findings)
    for piece in distinct.refused:
        writer.summary.count(delivery.kinds_of(piece), "refused")
    outcome, survey = Outcome(refused={piece.key for piece in distinct.refused}), Survey()
    unread = skip_unchanged(job, delivery, distinct.pieces, hindsight.refused, register, writer, survey)
    skipped_describers = register.described - hindsight.held_products.keys()

    # Read, check and merge the rest, on all cores.
    batches, done = list(in_batches(unread)), len(delivery.pieces) - len(unread)
    sellers = delivery.sellers_of(piece.key for piece in unread) if job.has_master else {}
    work = partial(stage_batch, job, delivery, sellers, hindsight)
    for (result, facts), batch in zip(
        in_order(work, batches, job.pool.settings.cores, register.place), batches, strict=True
    ):
        outcome.add(result)
        survey.add(batch, facts)
        job.progress(mark("Checking records"), done := done + len(batch), len(delivery.pieces))
    writer.summary.count(["product"], "unchanged", len(skipped_describers - register.taken_over))
    writer.report(register.findings())
    writer.report(passed_over(outcome.passed + (delivery.matched.passed if delivery.matched else 0)))

    # Look at the file as a whole, and start again if that changes how a record must be taken.
    delivered = delivery.keys - outcome.deleted if outcome.deleted else delivery.keys
    leaving = find_leaving(job, delivery, delivered, outcome, register.described, hindsight)
    if first_time:
        adrift = find_adrift(job, delivery, outcome.arrivals)
        outside = partial(outside_of, job, delivery, leaving.ids.union(filter(adrift.get, adrift)))
        hindsight.findings, hindsight.refused = check_whole(delivery, survey, delivered, outside, job.rules)
        refuse_taken_numbers(delivery, distinct.pieces, outcome.refused, leaving.removed, hindsight)
        arrivals = [arrival for arrival in outcome.arrivals if arrival.key not in hindsight.refused]
        find_renumbered(job, arrivals, leaving.ids.union(adrift), hindsight)
        refused = outcome.refused | hindsight.refused
        hindsight.held_products = described_behind_refusals(job, delivery, refused, register.describer)
        hindsight.identities = register.late_identities
        if hindsight:
            discard(job.connection, job.run_id)
            return stage(job, delivery, hindsight)
    writer.report([*hindsight.findings, *check_releases(survey, job.rules)])

    # Take out of MASTER what the supplier means to take out.
    leaving, findings = ask_about_removal(job, leaving, hindsight.earlier_ids, outcome.keyless)
    if refuse_taken_numbers(delivery, distinct.pieces, outcome.refused, leaving.removed, hindsight):
        # An answer keeps a record whose number seemed free.
        hindsight.held_products |= described_behind_refusals(
            job, delivery, {*hindsight.refused}, register.describer
        )
        discard(job.connection, job.run_id)
        return stage(job, delivery, hindsight)
    writer.report([*findings, *note_staying(job, delivery)])
    for summary in stage_leaving(job, leaving):
        outcome.summary.add(summary)

    # Give the archive's files to the products that were not read, too.
    naming = find_naming(job, delivery.enclosures)
    if bar_contested(delivery.enclosures, naming):
        discard(job.connection, job.run_id)
        return stage(job, delivery, hindsight)
    outcome.summary.add(stage_files(job, delivery, naming, register.described, outcome.refused))

    outcome.summary.add(writer.finish())
    return outcome.summary
