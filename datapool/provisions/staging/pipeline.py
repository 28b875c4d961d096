"""A file's whole way into STAGING."""

from functools import partial

from datapool.formats.delivery import Delivery
from datapool.provisions.staging.batch import Outcome, in_batches, stage_batch
from datapool.provisions.staging.duplicates import without_duplicates
from datapool.provisions.staging.identity import Register
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.parallel import in_order
from datapool.provisions.staging.removal import find_leaving, stage_leaving
from datapool.provisions.staging.shortcut import skip_unchanged
from datapool.provisions.staging.writer import Writer
from datapool.provisions.summary import Summary
from datapool.validators.master import REMOVAL_HELD


def stage(job: Job, delivery: Delivery) -> Summary:
    writer, register = Writer(job.run_id), Register(job.connection)

    # Settle numbers that come twice, and pass over what has not changed since the last delivery.
    distinct = without_duplicates(delivery)
    writer.report(distinct.findings)
    writer.summary.count(delivery.kinds, "refused", len(distinct.refused))
    unread = skip_unchanged(job, delivery, distinct.pieces, register, writer)
    skipped_describers = dict(register.describers)

    # Read, check and merge the rest, on all cores.
    outcome, done = Outcome(refused=set(distinct.refused)), len(delivery.pieces) - len(unread)
    batches = list(in_batches(unread))
    results = in_order(partial(stage_batch, job, delivery), batches, job.pool.settings.cores, register.place)
    for result, batch in zip(results, batches, strict=True):
        outcome.add(result)
        job.progress("Checking records", done := done + len(batch), len(delivery.pieces))
    unchanged = sum(register.describers[product] is piece for product, piece in skipped_describers.items())
    writer.summary.count(["product"], "unchanged", unchanged)
    writer.report(register.findings())

    # Find what leaves MASTER. A record without a number could be any of the missing ones.
    complete = delivery.type == "complete"
    leaving = find_leaving(job, delivery, outcome, register.describers, complete)
    if complete and None in outcome.refused:
        missing, leaving = (
            leaving,
            find_leaving(job, delivery, outcome, register.describers, False),
        )
        if missing != leaving:
            message = (
                f"{len(missing.articles - leaving.articles):,} articles and "
                f"{len(missing.products - leaving.products):,} products are not in the file. "
                "They stay, because a record without a number could be any of them."
            )
            writer.report([REMOVAL_HELD.finding(message)])
    for summary in stage_leaving(job, leaving):
        outcome.summary.add(summary)

    outcome.summary.add(writer.finish(job.connection))
    return outcome.summary
