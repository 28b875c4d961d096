"""What only shows once the whole file has been staged. If there is any, it is staged again knowing it.

That is rare, so no provision pays for looking ahead.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from datapool.formats.delivery import Delivery, Piece
from datapool.phrases import mark, say
from datapool.provisions.staging.job import Job
from datapool.records.keys import number_of
from datapool.records.model import EXPIRED, Kind
from datapool.validators.framework import Finding
from datapool.validators.questions import RENUMBERING


class Arrival(NamedTuple):
    """A new record with a GTIN."""

    kind: Kind
    gtin: str
    key: str
    number: str | None
    line: int


class Hindsight(msgspec.Struct):
    # By the file's key: the pool id of the record that had the same GTIN under another number.
    earlier_articles: dict[str, int] = {}
    earlier_products: dict[str, int] = {}
    # Keys that a check across records refuses.
    refused: set[str] = set()
    findings: list[Finding] = []
    # Products that must stay as they are, each with its first article in the file, which is refused.
    held_products: dict[int, Piece] = {}
    # Known products by the identity that the file gives them, where a new article names it first.
    identities: dict[str, int] = {}

    def __bool__(self) -> bool:
        return bool(self.refused or self.earlier_ids or self.held_products or self.identities)

    @property
    def earlier_ids(self) -> set[int]:
        return {*self.earlier_articles.values(), *self.earlier_products.values()}


def find_renumbered(job: Job, arrivals: list[Arrival], leaving: set[int], into: Hindsight) -> None:
    pairs = list(_pairs(job, arrivals, leaving)) if arrivals and leaving else []
    reported = set()
    for arrival, record_id, old_number in sorted(pairs):
        (into.earlier_articles if arrival.kind == "article" else into.earlier_products)[arrival.key] = (
            record_id
        )
        # An article's product is renumbered with it, which needs no second mention.
        if arrival.key not in reported:
            reported.add(arrival.key)
            template = (
                mark("Article {old} becomes {new}.")
                if arrival.kind == "article"
                else mark("Product {old} becomes {new}.")
            )
            message = say(template, old=old_number or "-", new=arrival.number or "-")
            into.findings.append(
                RENUMBERING.finding(message, number_of(arrival.key), "gtin", arrival.gtin, arrival.line)
            )


def find_adrift(job: Job, delivery: Delivery, arrivals: list[Arrival]) -> dict[int, bool]:
    """Records with an arrival's GTIN that have lost their key, so that a plan cannot find them renumbered.

    Each with whether the supplier lets that arrival take its place.
    """
    if not delivery.matched or not arrivals:
        return {}
    rows = job.connection.execute(
        """
        SELECT r.id FROM records r JOIN channels c ON c.id = r.channel_id
        WHERE r.gtin = ANY(%b::text[]) AND r.supplier_id + 0 = %s AND NOT r.removed
            AND (r.kind = 'article' OR (%s AND r.status_code <> %s))
            AND (c.id = %s OR c.deleted_at IS NOT NULL)
        """,
        [[one.gtin for one in arrivals], job.supplier_id, delivery.has_own_products, EXPIRED, job.channel_id],
    )
    if not (absent := {record_id for (record_id,) in rows} - delivery.matched.present):
        return {}
    query = (
        "SELECT array(SELECT coalesce(article_id, product_id) FROM channel_mappings WHERE channel_id = %s)"
    )
    absent.difference_update(job.connection.execute(query, [job.channel_id], binary=True).fetchall()[0][0])
    return {
        record_id: job.rules.choice(RENUMBERING, number_of(arrival.key)) == "renumber"
        for arrival, record_id, _ in _pairs(job, arrivals, absent)
    }


def _pairs(job: Job, arrivals: list[Arrival], leaving: set[int]) -> Iterator[tuple[Arrival, int, str | None]]:
    """A GTIN must be unique on both sides."""
    query = "SELECT kind, gtin, id, number FROM records WHERE id = ANY(%s::bigint[]) AND gtin IS NOT NULL"
    vanishing = job.connection.execute(query, [list(leaving)]).fetchall()
    times = Counter(row[:2] for row in vanishing)
    unique = {(kind, gtin): rest for kind, gtin, *rest in vanishing if times[kind, gtin] == 1}
    times = Counter(arrival[:2] for arrival in arrivals)
    for arrival in arrivals:
        if times[arrival[:2]] == 1 and arrival[:2] in unique:
            record_id, number = unique[arrival[:2]]
            yield arrival, record_id, number
