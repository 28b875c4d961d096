"""One batch of pieces: read, check, recognise, merge, write."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from datapool.formats.delivery import Delivery, Piece
from datapool.provisions.staging.identity import (
    Claim,
    Known,
    Place,
    identity_of,
    recognise,
    shareable_identity,
)
from datapool.provisions.staging.job import BATCH_RECORDS, Job
from datapool.provisions.staging.writer import Link, Writer
from datapool.provisions.summary import Summary
from datapool.records.entry import Entry
from datapool.records.merge import depends_on_date, merge_article, merge_product
from datapool.validators.framework import Finding, check_entry, refuses
from datapool.validators.identifiers import MAX_NUMBER_LENGTH
from datapool.validators.master import NOTHING_TO_DELETE, UNKNOWN_ARTICLE

BATCH_BYTES = 4 * 1024**2


class Read(NamedTuple):
    piece: Piece
    entry: Entry
    source: bytes
    findings: list[Finding]


class Outcome(msgspec.Struct):
    """What the search for missing records must know of the batches."""

    summary: Summary = msgspec.field(default_factory=Summary)
    refused: set[str | None] = set()
    deleted: set[str] = set()
    # Articles that got another product, each with the one that it leaves.
    moved: dict[int, int] = {}

    def add(self, other: "Outcome") -> None:
        self.summary.add(other.summary)
        self.refused |= other.refused
        self.deleted |= other.deleted
        self.moved |= other.moved


def in_batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        size += piece.length
        if len(batch) == BATCH_RECORDS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def stage_batch(
    job: Job, delivery: Delivery, pieces: list[Piece], ask: Callable[[list[Claim]], list[Place]]
) -> Outcome:
    writer, outcome = Writer(job.run_id), Outcome()

    def refuse(read: Read) -> None:
        writer.summary.count(delivery.kinds, "refused")
        outcome.refused.add(read.piece.key)
        if read.piece.key and len(read.piece.key) <= MAX_NUMBER_LENGTH:
            writer.trace_refusal(read.piece, read.source)

    sound = []
    for piece in pieces:
        entry, source = delivery.read(piece)
        read = Read(piece, entry, source, check_entry(entry))
        writer.report(read.findings)
        if refuses(read.findings):
            refuse(read)
        else:
            sound.append(read)

    accepted = []
    for read, known in zip(sound, recognise(job, [read.entry for read in sound]), strict=True):
        entry, in_master = read.entry, known.article and known.article.live
        if entry.intent == "delete":
            outcome.deleted.add(entry.key or "")
            if not in_master:
                writer.report([NOTHING_TO_DELETE.finding("It is not in MASTER.", entry.key, line=entry.line)])
        elif entry.intent == "amend" and not in_master:
            why = "It has been removed." if known.article else "It has never been published."
            writer.report([UNKNOWN_ARTICLE.finding(why, entry.key, "number", entry.key, entry.line)])
            refuse(read)
        else:
            accepted.append((read, known))

    places = ask([_claim(read, known) for read, known in accepted])
    for (read, known), place in zip(accepted, places, strict=True):
        _merge(job, read, known, place, writer, outcome)
    outcome.summary = writer.finish(job.connection)
    return outcome


def _claim(read: Read, known: Known) -> Claim:
    product = read.entry.product
    return Claim(
        read.piece,
        article_id=known.article.id if known.article else None,
        needs_article=read.entry.article is not None,
        product_id=known.product.id if known.product else None,
        needs_product=product is not None,
        identity=shareable_identity(product.record) if product else None,
    )


def _merge(job: Job, read: Read, known: Known, place: Place, writer: Writer, outcome: Outcome) -> None:
    entry, old_article, old_product = read.entry, known.article, known.product
    link = Link(place.article_id, old_article.run_id if old_article else None, place.product_id)
    skippable = True
    if entry.product and place.product_id and place.describes:
        product = merge_product(old_product.record if old_product else None, entry.product)
        identity = identity_of(product, old_product.identity if old_product else None)
        link.product_run_id = writer.put(place.product_id, old_product, product, identity)
    if entry.article and place.article_id:
        article = merge_article(old_article.record if old_article else None, entry.article, job.today)
        if place.product_id:
            if article.product_id not in (None, place.product_id):
                outcome.moved[place.article_id] = article.product_id
            article.product_id = place.product_id
        link.article_run_id = writer.put(place.article_id, old_article, article)
        skippable = not depends_on_date(entry.article, article)
    writer.trace(read.piece, read.source, link, read.findings if skippable else None)
