"""Do not parse what has not changed.

A piece is skipped if its channel mapping has the same digest, and MASTER still holds the versions that
the mapping produced. Reading it again would then give the same findings and change nothing.
"""

from collections.abc import Collection
from itertools import batched, compress
from operator import not_
from typing import Any

import msgspec

from datapool.formats.delivery import Delivery, Piece
from datapool.formats.packing import Packed, are_many
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.products import products_named_by
from datapool.provisions.staging.register import Register
from datapool.provisions.staging.writer import Writer, shifted
from datapool.validators.framework import Finding
from datapool.validators.survey import Survey

# Up to here it is quicker to ask for the file's keys than for all of the channel's.
FEW_KEYS = 5_000
# Very many are taken in parts, since all of the channel's mappings would take too much memory.
PART_PIECES = FEW_KEYS

_ROWS_AT_ONCE = 2_000
_NEW_LINE = ord("\n")

# `OFFSET 0` hides the test of the rules from the planner, which would expect few mappings to pass it.
_CURRENT_MAPPINGS = """
    WITH master AS NOT MATERIALIZED (
        SELECT id, kind, run_id FROM records WHERE %(keys)b::text[] IS NOT NULL OR supplier_id = %(supplier)s
    )
    SELECT substr(digest, length(%(rules)s) + 1), product_id, product_run_id IS NOT NULL,
        convert_to(replay, 'UTF8'), CASE WHEN %(by_plan)s THEN coalesce(article_id, product_id) END
    FROM (
        SELECT m.* FROM channel_mappings m
        LEFT JOIN master article ON article.id = m.article_id AND article.kind = 'article'
        LEFT JOIN master product ON product.id = m.product_id AND product.kind = 'product'
        WHERE m.channel_id = %(channel)s AND (%(keys)b::text[] IS NULL OR m.key = ANY(%(keys)b::text[]))
            AND coalesce(m.article_run_id = article.run_id, true)
            AND coalesce(m.product_run_id = product.run_id, true)
        OFFSET 0
    ) current
    WHERE substr(digest, 1, length(%(rules)s)) = %(rules)s
"""

_decode_findings = msgspec.json.Decoder(list[Finding]).decode


def skip_unchanged(
    job: Job,
    delivery: Delivery,
    pieces: Collection[Piece],
    refused: set[str],
    register: Register,
    writer: Writer,
    survey: Survey,
) -> Collection[Piece]:
    """Accounts for the pieces that are skipped, and returns those that must be read."""
    if not job.pool.settings.skip_unchanged or not job.has_master:
        return pieces
    parts = map(Packed, batched(pieces, PART_PIECES, strict=False)) if are_many(pieces) else [pieces]
    unread = Packed(
        one for part in parts for one in _skip(job, delivery, part, refused, register, writer, survey)
    )
    skipped = writer.summary.skipped = len(pieces) - len(unread)
    writer.summary.count(delivery.kinds & {"article"}, "unchanged", skipped - len(register.products))
    return unread


def _skip(
    job: Job,
    delivery: Delivery,
    part: Collection[Piece],
    refused: set[str],
    register: Register,
    writer: Writer,
    survey: Survey,
) -> list[Piece]:
    pieces = list(part)
    mappings = _current_mappings(job, pieces, by_plan=bool(delivery.matched))
    relinked = _relinked(job, delivery, pieces, mappings)
    facts: list[bytes | None] = [None] * len(pieces)
    product_keys, described, products = delivery.product_keys, register.described, register.products
    for place, piece in enumerate(pieces):
        if not (mapping := mappings.pop(piece.digest, None)) or (refused and piece.key in refused):
            continue
        _, product_id, describes, replay, record_id = mapping
        if piece.kind != "article":
            # An article that shares a product is skipped only behind the skipped one that describes it.
            holds = describes or not product_id or product_id in described
        elif piece.product_key in product_keys:
            holds = products.get(piece.product_key, 0) == product_id
        else:
            holds = piece.key not in relinked
        if not holds or piece.record_id != record_id:
            continue
        if product_id and piece.kind != "article":
            register.refer(piece, product_id)
        if _NEW_LINE in replay:
            replay, _, findings = replay.partition(b"\n")
            writer.report([shifted(finding, piece.line) for finding in _decode_findings(findings)])
        facts[place] = replay
    survey.add(part, facts)
    return list(compress(pieces, map(not_, facts)))


def _relinked(
    job: Job, delivery: Delivery, pieces: list[Piece], mappings: dict[bytes | None, tuple[Any, ...]]
) -> set[str | None]:
    """The unchanged articles that would now find another product in MASTER."""
    loose = [
        piece
        for piece in pieces
        if piece.kind == "article"
        and piece.product_key not in delivery.product_keys
        and piece.digest in mappings
    ]
    found = zip(loose, products_named_by(job, loose), strict=True)
    return {piece.key for piece, product_id in found if product_id not in (None, mappings[piece.digest][1])}


def _current_mappings(job: Job, pieces: list[Piece], by_plan: bool) -> dict[bytes | None, tuple[Any, ...]]:
    keys = [piece.mapping_key for piece in pieces] if len(pieces) <= FEW_KEYS else None
    names = {"supplier": job.supplier_id, "channel": job.channel_id, "rules": job.digest}
    with job.connection.transaction():
        # Workers would take longer to start than they save, and take this process's core.
        job.connection.execute("SET LOCAL max_parallel_workers_per_gather = 0")
        if keys is None:
            # Going by old statistics, the planner might compare each mapping with each record.
            job.connection.execute("SET LOCAL enable_nestloop = off")
        rows = job.connection.cursor().stream(
            _CURRENT_MAPPINGS, names | {"keys": keys, "by_plan": by_plan}, binary=True, size=_ROWS_AT_ONCE
        )
        return {row[0]: row for row in rows}
