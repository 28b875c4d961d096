"""A transfer plan's *removed item*: what becomes of the channel's records that a complete file lacks."""

from datapool.formats.delivery import Delivery
from datapool.phrases import say
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.owned import own_live, with_products
from datapool.records.model import EXPIRED, Kind
from datapool.validators.framework import Finding
from datapool.validators.plans import NOT_REMOVED


def removed_by_plan(job: Job, delivery: Delivery, kind: Kind) -> tuple[dict[int, int | None], frozenset[int]]:
    """Each with its product, and those of them that only expire."""
    removal = delivery.matched and delivery.matched.removal
    leaving, expiring = {}, set()
    for record_id, record, product in with_products(job, _lacking(job, delivery, kind) if removal else ()):
        assert removal
        choice = removal(record, product)
        if choice == "remove" or (choice == "expire" and record.status_code != EXPIRED):
            leaving[record_id] = getattr(record, "product_id", None)
        if choice == "expire":
            expiring.add(record_id)
    return leaving, frozenset(expiring)


def _lacking(job: Job, delivery: Delivery, kind: Kind) -> set[int]:
    """The channel's own live records that a complete file under a transfer plan does not speak of."""
    if not delivery.matched or delivery.type != "complete" or kind not in delivery.kinds:
        return set()
    return own_live(job, kind) - delivery.matched.present


def note_staying(job: Job, delivery: Delivery) -> list[Finding]:
    if not delivery.matched or delivery.matched.removal:
        return []
    count = len(_lacking(job, delivery, "article") or _lacking(job, delivery, "product"))
    message = say("Records that the file lacks, and that stay: {count}.", count=count)
    return [NOT_REMOVED.finding(message)] if count else []
