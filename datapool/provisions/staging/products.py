"""Products that have records of their own in a file: finding them in MASTER."""

from collections.abc import Sequence
from typing import TypeAlias

from datapool.formats.delivery import Delivery, Piece, Sellers
from datapool.master import stored
from datapool.master.stored import Stored
from datapool.provisions.staging.job import Job
from datapool.records.keys import number_of
from datapool.records.model import EXPIRED, Product

# A product's key, and its GTIN.
Sought: TypeAlias = tuple[str, str | None]


def recognise_products(
    job: Job, delivery: Delivery, sellers: Sellers, sought: Sequence[Sought]
) -> list[Stored[Product] | None]:
    """By manufacturer and number. Where only the manufacturer differs, its articles or its GTIN tell."""
    if not sought or not job.has_master:
        return [None] * len(sought)
    keys = [key for key, _ in sought]
    namesakes = stored.by_number(job.connection, job.supplier_id, "product", set(map(_number, keys)))
    linked = _linked(job, {key: sellers.get(key, []) for key in keys})
    loaded = {one.id: one for some in namesakes.values() for one in some}
    loaded |= stored.by_id(job.connection, {one for ids in linked.values() for one in ids} - loaded.keys())

    def recognise(key: str, gtin: str | None) -> Stored[Product] | None:
        number = _number(key)
        own = [loaded[one] for one in linked[key] if _number(loaded[one].identity or "") in ("", number)]
        others = namesakes.get(number, [])
        for one in own + others:
            if one.identity == key and (one.live or not differ(one.record.gtin, gtin)):
                return one
        for one in own + [other for other in others if gtin and other.record.gtin == gtin]:
            if one.identity not in delivery.product_keys and not differ(one.record.gtin, gtin):
                return one
        return None

    return [recognise(key, gtin) for key, gtin in sought]


def products_named_by(job: Job, articles: Sequence[Piece]) -> list[int | None]:
    """For articles whose product the file does not give: MASTER's with that key, or else with that GTIN."""
    numbers = {_number(one.product_key) for one in articles if one.product_key}
    gtins = {one.product_gtin for one in articles if one.product_gtin}
    if not (job.has_master and (numbers or gtins)):
        return [None] * len(articles)
    # Of several, the oldest live one comes last, and so counts.
    rows = job.connection.execute(
        """
        SELECT r.id, v.identity, r.gtin
        FROM records r JOIN versions v ON (v.run_id, v.record_id) = (r.run_id, r.id)
        WHERE (r.number = ANY(%b::text[]) OR r.gtin = ANY(%b::text[]))
            AND r.supplier_id + 0 = %s AND r.kind = 'product'
        ORDER BY r.status_code <> %s, r.id DESC
        """,
        [list(numbers), list(gtins), job.supplier_id, EXPIRED],
    ).fetchall()
    by_key = {identity: product_id for product_id, identity, _ in rows if identity}
    by_gtin = {gtin: product_id for product_id, _, gtin in rows if gtin}
    return [by_key.get(one.product_key) or by_gtin.get(one.product_gtin) for one in articles]


def differ(old: str | None, new: str | None) -> bool:
    return bool(old and new and old != new)


def _number(key: str) -> str:
    return number_of(key) or ""


def _linked(job: Job, sellers: dict[str, list[str]]) -> dict[str, list[int]]:
    """For each key, the product that it stood for last time, and then those of its articles."""
    rows = job.connection.execute(
        """
        SELECT key, product_id
        FROM unnest(%(keys)b::text[]) AS wanted, LATERAL (
            SELECT * FROM channel_mappings WHERE channel_id = %(channel)s AND key = wanted LIMIT 1
        ) m
        UNION ALL
        SELECT number, product_id FROM records
        WHERE number = ANY(%(numbers)b::text[]) AND supplier_id + 0 = %(supplier)s
            AND kind = 'article' AND NOT removed
        """,
        {
            "keys": list(sellers),
            "numbers": [number for numbers in sellers.values() for number in numbers],
            "channel": job.channel_id,
            "supplier": job.supplier_id,
        },
    )
    found = {name: product_id for name, product_id in rows.fetchall() if product_id}
    return {key: [found[name] for name in (key, *sellers[key]) if name in found] for key in sellers}
