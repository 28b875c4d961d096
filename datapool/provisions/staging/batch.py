"""One batch of pieces: read, check, recognise, merge, write."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from datapool.formats.delivery import Delivery, Piece, Sellers
from datapool.formats.packing import Packed
from datapool.formats.steps import Steps, in_step
from datapool.phrases import say
from datapool.provisions.staging.attaching import Attacher
from datapool.provisions.staging.hindsight import Arrival, Hindsight
from datapool.provisions.staging.identity import Known, identity_of, recognise, shareable_identity
from datapool.provisions.staging.inserting import read_as_recognised
from datapool.provisions.staging.job import BATCH_RECORDS, Job
from datapool.provisions.staging.products import products_named_by
from datapool.provisions.staging.register import Claim, Place
from datapool.provisions.staging.writer import Link, Replay, Writer
from datapool.provisions.summary import Summary
from datapool.records.entry import Entry, Partial
from datapool.records.merge import depends_on_date, merge_article, merge_product, texts_after
from datapool.validators.fields import MISSING_TEXT, NO_DESCRIPTION
from datapool.validators.framework import Finding, check_entries, refuses
from datapool.validators.identifiers import UNUSABLE_NUMBER
from datapool.validators.master import (
    NOTHING_TO_DELETE,
    UNKNOWN_ARTICLE,
    check_against_master,
    check_features_stay,
    without_product,
)
from datapool.validators.questions import ask_about_prices, ask_about_product, price_moves
from datapool.validators.survey import facts_of

BATCH_BYTES = 2 * 1024**2


class Read(msgspec.Struct, gc=False):
    # In its batch.
    position: int
    piece: Piece
    entry: Entry
    source: bytes
    # Those that depend on the record alone.
    findings: list[Finding]


class Outcome(msgspec.Struct):
    """What the steps after the batches must know of them."""

    summary: Summary = msgspec.field(default_factory=Summary)
    refused: set[str | None] = set()
    # Some refused record has no usable number, so it could be any of the missing ones.
    keyless: bool = False
    # How many a plan's condition passes over. Like refused ones, they stay as they are.
    passed: int = 0
    deleted: set[str] = set()
    deleted_products: set[int] = set()
    # Articles that got another product, each with the one that it leaves.
    moved: dict[int, int] = {}
    arrivals: list[Arrival] = []

    def add(self, other: Outcome) -> None:
        self.summary.add(other.summary)
        self.refused |= other.refused
        self.keyless |= other.keyless
        self.passed += other.passed
        self.deleted |= other.deleted
        self.deleted_products |= other.deleted_products
        self.moved |= other.moved
        self.arrivals += other.arrivals


def in_batches(pieces: Iterable[Piece]) -> Iterator[Packed]:
    """Packed, since a forked process comes to hold its own copy of each object that it touches."""
    batch: list[Piece] = []
    size = records = 0
    for piece in pieces:
        batch.append(piece)
        size += piece.length
        records += 1 if piece.kind else 2
        if records >= 2 * BATCH_RECORDS or size >= BATCH_BYTES:
            yield Packed(batch)
            batch, size, records = [], 0, 0
    if batch:
        yield Packed(batch)


def stage_batch(
    job: Job,
    delivery: Delivery,
    sellers: Sellers,
    hindsight: Hindsight,
    pieces: Packed,
    ask: Callable[[list[Claim]], list[Place]],
) -> tuple[Outcome, list[bytes | None]]:
    """Also returns the facts of each piece that is accepted."""
    batch = _Batch(job, delivery, hindsight)
    found = batch.recognise(batch.read(list(pieces)), sellers)
    if delivery.matched and job.has_master:
        found = batch.read_again(found, sellers)
    accepted = [pair for pair in found if batch.fits_master(*pair)]
    places = ask([_claim(read, known) for read, known in accepted])
    _link_to_master(job, [read.piece for read, _ in accepted], places)
    batch.attacher.attach(
        [
            (read.entry.product.record, known.product.record if known.product else None)
            for (read, known), place in zip(accepted, places, strict=True)
            if read.entry.product and place.describes
        ]
    )
    in_step([batch.merge(*pair, place) for pair, place in zip(accepted, places, strict=True)])
    batch.outcome.summary = batch.writer.finish()
    return batch.outcome, [batch.facts.get(position) for position in range(len(pieces))]


def _link_to_master(job: Job, pieces: list[Piece], places: list[Place]) -> None:
    """Articles whose product is not in the file, or was refused, look for it in MASTER."""
    pairs = zip(pieces, places, strict=True)
    loose = [(piece, place) for piece, place in pairs if piece.kind == "article" and not place.product_id]
    for (_, place), product_id in zip(loose, products_named_by(job, [one for one, _ in loose]), strict=True):
        place.product_id = product_id


def _claim(read: Read, known: Known) -> Claim:
    product = read.entry.product
    return Claim(
        read.position,
        article_id=known.article.id if known.article else None,
        needs_article=read.entry.article is not None,
        product_id=known.product.id if known.product else None,
        needs_product=product is not None,
        identity=shareable_identity(product.record) if product and not read.piece.kind else None,
    )


def _loses_description(old: Any, delivered: Partial[Any]) -> bool:
    touched = any(part.startswith("texts") for part in delivered.covered)
    return touched and not any(texts.describes for texts in texts_after(old, delivered))


class _Batch:
    def __init__(self, job: Job, delivery: Delivery, hindsight: Hindsight) -> None:
        self.job, self.delivery, self.hindsight = job, delivery, hindsight
        self.writer, self.outcome = Writer(job), Outcome()
        self.attacher = Attacher(job, delivery.enclosures)
        self.facts: dict[int, bytes] = {}

    def read(self, pieces: list[Piece]) -> list[Read]:
        """Those that no check refuses."""
        parsed = zip(pieces, self.delivery.read_all(pieces), strict=True)
        reads = [Read(position, piece, *its, []) for position, (piece, its) in enumerate(parsed)]
        passed = [read.piece.key for read in reads if read.entry.intent == "skip"]
        self.outcome.refused.update(passed)
        self.outcome.passed += len(passed)
        reads = [read for read in reads if read.entry.intent != "skip"]
        for read, found in zip(
            reads, check_entries([one.entry for one in reads], self.job.rules), strict=True
        ):
            read.findings = found
        refused = self.hindsight.refused
        return [read for read in reads if self._passes(read, read.findings, read.piece.key not in refused)]

    def recognise(self, reads: list[Read], sellers: Sellers) -> list[tuple[Read, Known]]:
        pieces, entries = [one.piece for one in reads], [one.entry for one in reads]
        found = recognise(self.job, self.delivery, sellers, pieces, entries, self.hindsight)
        return list(zip(reads, found, strict=True))

    def read_again(self, found: list[tuple[Read, Known]], sellers: Sellers) -> list[tuple[Read, Known]]:
        """Where a plan was wrong about what is new. Without those that a check then refuses."""
        sound, changed = [], False
        for read, known in found:
            if entry := read_as_recognised(self.delivery, read.piece, read.entry, known):
                read.entry, changed = entry, True
                [findings] = check_entries([entry], self.job.rules)
                if not self._passes(read, [one for one in findings if one not in read.findings]):
                    continue
            sound.append(read)
        return self.recognise(sound, sellers) if changed else found

    def fits_master(self, read: Read, known: Known) -> bool:
        entry, named = read.entry, known.product if read.piece.kind == "product" else known.article
        if self.delivery.complete and (not known.article or known.article.live):
            article, product = known.article, known.product
            self.delivery.complete(
                entry, article.record if article else None, product.record if product else None
            )
        in_master = named and named.live
        if entry.intent == "delete":
            self.outcome.deleted.add(read.piece.key or "")
            if known.product and read.piece.kind == "product":
                self.outcome.deleted_products.add(known.product.id)
            if not in_master:
                self.writer.report(
                    [NOTHING_TO_DELETE.finding(say("It is not in MASTER."), entry.key, line=entry.line)]
                )
            return False
        if entry.intent == "amend" and not in_master:
            why = say("It has been removed.") if named else say("It has never been published.")
            return self._passes(
                read, [UNKNOWN_ARTICLE.finding(why, entry.key, "number", entry.key, entry.line)]
            )
        old = known.article.record if known.article else None
        findings = list(check_against_master(entry, old))
        if entry.intent == "amend" and named and _loses_description(named.record, entry.partials[0]):
            findings.append(MISSING_TEXT.finding(NO_DESCRIPTION, entry.key, "texts", line=entry.line))
        if entry.intent == "amend" and self.delivery.matched and entry.product and not known.product:
            why = say("It would get a new product, and the plan gives that no description.")
            findings.append(MISSING_TEXT.finding(why, entry.key, "texts", line=entry.line))
        if entry.article and not (old or entry.product or read.piece.kind):
            findings.append(without_product(entry))
        return self._passes(read, findings and self.job.rules.weighed(findings))

    def _passes(self, read: Read, findings: list[Finding], otherwise_sound: bool = True) -> bool:
        self.writer.report(findings)
        if otherwise_sound and not (findings and refuses(findings)):
            return True
        self.writer.summary.count(self.delivery.kinds_of(read.piece), "refused")
        self.outcome.refused.add(read.piece.key)
        self.outcome.keyless |= any(finding.check in UNUSABLE_NUMBER for finding in findings)
        self.writer.trace_refusal(read.piece, read.source)
        return False

    def merge(self, read: Read, known: Known, place: Place) -> Steps[None]:
        entry, facts, key = read.entry, facts_of(read.entry, read.piece.kind), read.piece.key or ""
        if (
            read.piece.kind == "article"
            and not place.product_id
            and not self._keeps_product(read, known, place)
        ):
            return
        if known.product and known.product.id != place.product_id:
            known.product = None
        link = Link(place.article_id, known.article.run_id if known.article else None, place.product_id)
        in_full = not entry.volatile
        if entry.product and place.describes:
            in_full &= yield from self._merge_product(key, entry, known, link)
        if entry.article:
            in_full &= yield from self._merge_article(key, entry, known, link)
        yield
        self.facts[read.position] = facts
        self.writer.trace(read.piece, read.source, link, Replay(facts, read.findings) if in_full else None)

    def _keeps_product(self, read: Read, known: Known, place: Place) -> bool:
        """An article whose product is nowhere keeps the one it has. Returns whether it is accepted."""
        place.product_id = known.article.record.product_id if known.article else None
        content = place.product_id and not read.entry.relinks
        findings = [] if content else self.job.rules.weighed([without_product(read.entry)])
        read.findings = read.findings + findings
        return self._passes(read, findings)

    def _merge_product(self, key: str, entry: Entry, known: Known, link: Link) -> Steps[bool]:
        """Returns whether the record went in as it was delivered."""
        assert entry.product and link.product_id
        yield
        old, altered = known.product, False
        if earlier := old or known.earlier_product:
            findings, altered = ask_about_product(entry, earlier.record, self.job.rules)
            self.writer.report(findings)
        yield
        product = merge_product(old.record if old else None, entry.product)
        if old and (lost := list(check_features_stay(entry, old.record, product))):
            self.writer.report(self.job.rules.weighed(lost))
        product.media = self.attacher.refreshed(product.media)
        identity = identity_of(product, old.identity if old else None)
        yield
        link.product_run_id = self.writer.put(link.product_id, old, product, identity, entry=entry)
        if not old and product.gtin and self.job.has_master:
            self.outcome.arrivals.append(Arrival("product", product.gtin, key, product.number, entry.line))
        return not altered and link.product_id not in self.writer.unsettled

    def _merge_article(self, key: str, entry: Entry, known: Known, link: Link) -> Steps[bool]:
        assert entry.article and link.article_id
        yield
        old, altered = known.article, False
        if earlier := old or known.earlier_article:
            moves = list(price_moves(entry.article, earlier.record, self.job.today))
            findings, altered = ask_about_prices(entry, earlier.record, moves, self.job.rules)
            if not altered:
                self.writer.summary.count_price_moves(ratio for _, _, ratio in moves)
            self.writer.report(findings)
        yield
        article = merge_article(old.record if old else None, entry.article, self.job.today)
        if link.product_id:
            if article.product_id not in (None, link.product_id):
                self.outcome.moved[link.article_id] = article.product_id
            article.product_id = link.product_id
        yield
        link.article_run_id = self.writer.put(link.article_id, old, article)
        if not old and article.gtin and self.job.has_master:
            self.outcome.arrivals.append(Arrival("article", article.gtin, key, article.number, entry.line))
        return not altered and not depends_on_date(entry.article, article)
