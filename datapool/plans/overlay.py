"""A plan over a standard reader: it passes over records, and sets values beside those of the file."""

from dataclasses import replace
from typing import Any

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Delivery, Piece
from datapool.plans.compiling import CompiledPlan
from datapool.plans.deliveries import Planning, compiled
from datapool.plans.drafts import Builder, Draft, Failed, run
from datapool.plans.model import TransferPlan
from datapool.plans.targets import record_targets
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.merge import lay_over


def overlaid(delivery: Delivery, transfer_plan: TransferPlan, planning: Planning) -> Delivery:
    compiler, attributes = compiled(transfer_plan, planning, {}), planning.world.attributes
    builder = Builder(record_targets(transfer_plan, "both", attributes).values(), transfer_plan.currency)
    digest = to_json([transfer_plan, list(attributes)])
    for piece in delivery.pieces:
        piece.digest = piece.digest and (xxh3_128_digest(digest + piece.digest) if compiler.is_pure else None)

    def read(piece: Piece) -> tuple[Entry, bytes]:
        entry, source = delivery.read(piece)
        for plan in compiler.plans:
            if entry.intent != "skip" and (plan.plan.makes == "both" or getattr(entry, plan.kind)):
                _apply(plan, builder, entry)
        return entry, source

    return replace(delivery, read=read)


def _apply(plan: CompiledPlan, builder: Builder, entry: Entry) -> None:
    article, product = entry.article, entry.product
    row = entry.line, {"article": article and article.record, "product": product and product.record}
    draft = Draft(is_known=False)
    try:
        if plan.condition and not run(plan.condition, row):
            entry.intent = "skip"
        elif entry.intent == "store":
            draft.assign(plan.fills, [row])
    except Failed as failed:
        draft.flaws.append(failed.flaw)
    entry.flaws, entry.volatile = [*entry.flaws, *draft.flaws], entry.volatile or bool(draft.flaws)
    if article and draft.values and plan.plan.makes != "product":
        entry.article = _laid_over(article, builder.article(draft), draft.held["article"])
    if product and draft.values and plan.plan.makes != "article":
        entry.product = _laid_over(product, builder.product(draft), draft.held["product"])


def _laid_over(read: Partial[Any], own: Partial[Any], initial: set[str]) -> Partial[Any]:
    both = lay_over(read, Partial(own.record, own.covered, own.held - initial))
    both.held |= initial
    return both
