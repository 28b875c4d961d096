"""Stage what changed attributes mean for the supplier's published products."""

from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from datapool.master import stored
from datapool.parallel import in_order
from datapool.phrases import mark
from datapool.provisions.staging.job import Job, id_batches
from datapool.provisions.staging.writer import Writer
from datapool.provisions.summary import Summary
from datapool.records.attributes import name_of
from datapool.records.entry import Partial
from datapool.validators.attributes import ATTRIBUTE_MISFIT, fit_attributes


def stage_recalculation(job: Job, cleared: Collection[str]) -> Summary:
    """`cleared` names the attributes that were deleted, or that lost their rule."""
    query = "SELECT array(SELECT id FROM records WHERE supplier_id = %s AND kind = 'product')"
    [(ids,)] = job.connection.execute(query, [job.supplier_id], binary=True)
    gone = {*cleared, *(name for name, attribute in job.rules.attributes.items() if attribute.rule)}
    summary, batches, done = Summary(), id_batches(ids), 0
    parts = in_order(partial(_recalculate, job, gone), batches, job.pool.settings.cores)
    for part, batch in zip(parts, batches, strict=True):
        summary.add(part)
        job.progress(mark("Calculating attributes"), done := done + len(batch), len(ids))
    return summary


def _recalculate(job: Job, gone: set[str], ids: list[int], _: object) -> Summary:
    writer = Writer(job)
    for old in stored.by_id(job.connection, ids).values():
        kept = {key: value for key, value in old.record.attributes.items() if name_of(key) not in gone}
        product = Partial(replace(old.record, attributes=kept), frozenset())
        writer.report(
            ATTRIBUTE_MISFIT.finding(breach.message, old.record.number, breach.field, breach.value)
            for breach in fit_attributes(product, job.rules)
        )
        writer.put(old.id, old, product.record, old.identity)
    return writer.finish()
