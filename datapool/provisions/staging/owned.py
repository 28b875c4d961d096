"""The live records that belong to a run's channel."""

from collections.abc import Collection, Iterator
from itertools import filterfalse
from typing import Any, LiteralString

from datapool.master import stored
from datapool.provisions.staging.job import Job, id_batches
from datapool.records.model import EXPIRED, AnyRecord, Kind, Product

_OWN_LIVE: LiteralString = """
    FROM records
    WHERE supplier_id = %(supplier)s AND kind = %(kind)s AND channel_id = %(channel)s
        AND NOT removed AND (kind = 'article' OR status_code <> %(expired)s)
"""


def own_live(job: Job, kind: Kind, among: list[int] | None = None) -> set[int]:
    query = f"""
        SELECT array(SELECT id {_OWN_LIVE} AND (%(among)s::bigint[] IS NULL OR id = ANY(%(among)s::bigint[])))
    """
    return set(_value(job, query, kind, among=among))


def count_own_live(job: Job, kind: Kind, up_to: int) -> int:
    query = f"SELECT count(*) FROM (SELECT {_OWN_LIVE} LIMIT %(limit)s) live"
    return int(_value(job, query, kind, limit=up_to))


def numbers_not_among(job: Job, delivered: set[str | None]) -> list[str]:
    numbers = _value(job, f"SELECT array(SELECT number {_OWN_LIVE})", "article")
    return list(filterfalse(delivered.__contains__, numbers))


def _value(job: Job, query: LiteralString, kind: Kind, **more: object) -> Any:
    names = {"supplier": job.supplier_id, "channel": job.channel_id, "kind": kind, "expired": EXPIRED}
    return job.connection.execute(query, names | more, binary=True).fetchall()[0][0]


def with_products(job: Job, ids: Collection[int]) -> Iterator[tuple[int, AnyRecord, Product | None]]:
    for some in id_batches(ids):
        records = {one.id: one.record for one in stored.by_id(job.connection, some).values()}
        links = {record_id: getattr(record, "product_id", None) for record_id, record in records.items()}
        products = stored.by_id(job.connection, set(filter(None, links.values())))
        for record_id, record in records.items():
            product = products.get(links[record_id] or 0)
            yield record_id, record, product.record if product else None
