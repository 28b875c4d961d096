"""Products that have records of their own in a file: finding them in MASTER."""

from collections.abc import Sequence

from datapool.formats.delivery import Delivery, Piece, Sellers
from datapool.master import stored
from datapool.master.stored import Stored
from datapool.provisions.staging.job import Job
from datapool.records.keys import BY_ARTICLE, number_of, product_key
from datapool.records.model import EXPIRED, Product

# A product's key, its GTIN, and its manufacturer's name.
type Sought = tuple[str, str | None, str | None]


def recognise_products(
    job: Job, delivery: Delivery, sellers: Sellers, sought: Sequence[Sought]
) -> list[Stored[Product] | None]:
    """By manufacturer and number. Where only the manufacturer differs, its articles or its GTIN tell."""
    if not sought or not job.has_master:
        return [None] * len(sought)
    keys = [key for key, _, _ in sought]
    namesakes = stored.by_number(job.connection, job.supplier_id, "product", set(map(_number, keys)))
    linked = _linked(job, {key: sellers.get(key, []) for key in keys})
    loaded = {one.id: one for some in namesakes.values() for one in some}
    loaded |= stored.by_id(job.connection, {one for ids in linked.values() for one in ids} - loaded.keys())

    def recognise(key: str, gtin: str | None, name: str | None) -> Stored[Product] | None:
        number = _number(key)
        own = [loaded[one] for one in linked[key]]
        own = [one for one in own if not number or _number(one.identity or "") in ("", number)]
        others = namesakes.get(number, [])
        for one in own + others:
            if one.identity == key and (one.live or not differ(one.record.gtin, gtin)):
                return one
        for one in own + [other for other in others if gtin and other.record.gtin == gtin]:
            if one.identity not in delivery.product_keys and not differ(one.record.gtin, gtin):
                return one
        return _by_name(
            (key, gtin, name), [one for one in others if one.identity not in delivery.product_keys]
        )

    return [recognise(*one) for one in sought]


def products_by_name(job: Job, sought: Sequence[Sought]) -> list[Stored[Product] | None]:
    """For those whose key MASTER does not hold."""
    numbers = {_number(key) for key, _, name in sought if key and name}
    namesakes = stored.by_number(job.connection, job.supplier_id, "product", numbers)
    return [_by_name(one, namesakes.get(_number(one[0]), [])) for one in sought]


def _by_name(sought: Sought, namesakes: list[Stored[Product]]) -> Stored[Product] | None:
    """Where one side has no GLN, the manufacturer's name tells, unless it fits several."""
    key, gtin, name = sought
    named = name and product_key(None, name, _number(key))
    fitting = [
        one
        for one in namesakes
        if named in (key, one.identity)
        and named == product_key(None, one.record.manufacturer, _number(key))
        and (one.live or not differ(one.record.gtin, gtin))
    ]
    fitting = [one for one in fitting if one.live] or fitting
    return fitting[0] if len(fitting) == 1 else None


def products_named_by(job: Job, articles: Sequence[Piece]) -> list[int | None]:
    """For articles whose product the file does not give: MASTER's by key, GTIN or maker's name."""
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
    found = [by_key.get(one.product_key) or by_gtin.get(one.product_gtin) for one in articles]
    sought = [
        (one.product_key or "", one.product_gtin, None if known else one.manufacturer)
        for one, known in zip(articles, found, strict=True)
    ]
    return [
        other.id if other else known
        for known, other in zip(found, products_by_name(job, sought), strict=True)
    ]


def differ(old: str | None, new: str | None) -> bool:
    return bool(old and new and old != new)


def _number(key: str) -> str:
    """The manufacturer's."""
    return "" if key.startswith(BY_ARTICLE) else number_of(key) or ""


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
