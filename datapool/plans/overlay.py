"""A plan over a standard reader: it passes over records, and sets values beside those of the file."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Delivery, Parsed, Piece
from datapool.formats.settling import note_gtins
from datapool.formats.steps import Steps, finish
from datapool.plans.building import Builder
from datapool.plans.compiled import CompiledPlan
from datapool.plans.deliveries import Planning, compiled
from datapool.plans.drafts import Draft
from datapool.plans.model import Plan, TransferPlan
from datapool.plans.running import Failed, Row, run
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.merge import lay_over
from datapool.records.model import Product


def overlaid(delivery: Delivery, transfer_plan: TransferPlan, planning: Planning) -> Delivery:
    compiler, attributes = compiled(transfer_plan, planning, {}), planning.world.attributes
    builder = Builder(transfer_plan, attributes)
    family = _Family(delivery, [*delivery.pieces] if any(map(_reads_both, transfer_plan.plans)) else [])
    own = xxh3_128_digest(to_json([transfer_plan, list(attributes)]))
    digests = [family.digest(piece) if compiler.is_pure else None for piece in delivery.pieces]
    for piece, digest in zip(delivery.pieces, digests, strict=True):
        piece.digest = digest and xxh3_128_digest(own + digest)

    def reading(piece: Piece) -> Steps[Parsed]:
        entry, source = yield from delivery.reading(piece)
        for plan in compiler.plans:
            if entry.intent != "skip" and (plan.plan.makes == "both" or getattr(entry, plan.kind)):
                _apply(plan, builder, family, piece, entry)
        return entry, source

    return replace(delivery, reading=reading)


def _reads_both(plan: Plan) -> bool:
    scripts = [plan.selection.condition, *(one.script for one in plan.assignments if one.on)]
    return plan.makes == "both" and any(scripts)


class _Family:
    """Where products are records of their own, a script still reads an article with its product."""

    def __init__(self, delivery: Delivery, pieces: list[Piece]) -> None:
        self._read = delivery.read
        self._products = {one.key: one for one in reversed(pieces) if one.kind == "product" and one.key}
        self._articles: dict[str | None, list[Piece]] = defaultdict(list)
        for piece in pieces:
            if piece.product_key in self._products:
                self._articles[piece.product_key].append(piece)
        self._product = lru_cache(16)(self._read_product)

    def digest(self, piece: Piece) -> bytes | None:
        """Of the piece with those that are read along with it."""
        product = self._products.get(piece.product_key or "")
        along = [product] if product else self._articles.get(piece.key, ())
        digests = [one.digest or b"" for one in (piece, *along)]
        return b"".join(digests) if all(digests) else None

    def row(self, piece: Piece, entry: Entry) -> Row:
        product = entry.product.record if entry.product else self._product(piece.product_key)
        return entry.line, {"article": entry.article and entry.article.record, "product": product}

    def meets_condition(self, plan: CompiledPlan, piece: Piece, row: Row) -> bool:
        """A product does if one of its articles does."""
        if not plan.condition:
            return True
        if plan.plan.makes != "both" or piece.key not in self._articles:
            return bool(run(plan.condition, row))
        articles = self._articles[piece.key]
        return any(run(plan.condition, self.row(one, self._read(one)[0])) for one in articles)

    def _read_product(self, key: str | None) -> Product | None:
        delivered = self._read(self._products[key])[0].product if key in self._products else None
        return delivered.record if delivered else None


def _apply(plan: CompiledPlan, builder: Builder, family: _Family, piece: Piece, entry: Entry) -> None:
    article, product, row = entry.article, entry.product, family.row(piece, entry)
    draft = Draft(is_known=False)
    try:
        if not family.meets_condition(plan, piece, row):
            entry.intent = "skip"
        elif entry.intent == "store":
            finish(draft.assign(plan.fills, [row]))
    except Failed as failed:
        draft.flaws.append(failed.flaw)
    entry.flaws, entry.volatile = [*entry.flaws, *draft.flaws], entry.volatile or bool(draft.flaws)
    if article and draft.values and plan.plan.makes != "product":
        entry.article = _laid_over(article, builder.article(draft), draft.held["article"])
    if product and draft.values and plan.plan.makes != "article":
        entry.product = _laid_over(product, builder.product(draft), draft.held["product"])
    note_gtins(entry)


def _laid_over(read: Partial[Any], own: Partial[Any], initial: set[str]) -> Partial[Any]:
    both = lay_over(read, Partial(own.record, own.covered, own.held - initial))
    both.held |= initial
    return both
