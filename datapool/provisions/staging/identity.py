"""Which MASTER records an entry speaks of."""

from collections.abc import Sequence

import msgspec

from datapool.formats.delivery import Delivery, Piece, Sellers
from datapool.master import stored
from datapool.master.stored import Stored
from datapool.provisions.staging.hindsight import Hindsight
from datapool.provisions.staging.job import Job
from datapool.provisions.staging.products import differ, products_by_name, recognise_products
from datapool.records.entry import Entry
from datapool.records.keys import SEPARATOR, maker_of, number_of
from datapool.records.model import Article, Product
from datapool.validators.questions import RENUMBERING


class Known(msgspec.Struct, gc=False):
    article: Stored[Article] | None = None
    product: Stored[Product] | None = None
    # What had its GTIN under another number. Questions compare with it even if it stays a separate record.
    earlier_article: Stored[Article] | None = None
    earlier_product: Stored[Product] | None = None


def identity_of(product: Product, earlier: str | None = None) -> str:
    """Manufacturer and number. A file that leaves one out has not made it another product."""
    maker, _, number = (earlier or "").partition(SEPARATOR)
    maker = maker_of(product.manufacturer_gln, product.manufacturer) or maker
    return f"{maker}{SEPARATOR}{product.number or number}"


def shareable_identity(product: Product) -> str | None:
    """Two makers may use one number, so a number alone identifies nothing."""
    named = product.number and maker_of(product.manufacturer_gln, product.manufacturer)
    return identity_of(product) if named else None


def recognise(
    job: Job,
    delivery: Delivery,
    sellers: Sellers,
    pieces: Sequence[Piece],
    entries: Sequence[Entry],
    hindsight: Hindsight,
) -> list[Known]:
    if not job.has_master:
        return [Known() for _ in entries]
    keys = [piece.key or "" for piece in pieces]
    if delivery.matched:
        known = _as_matched(job, pieces)
    else:
        articles = stored.by_number(job.connection, job.supplier_id, "article", keys)
        known = [
            Known(_same_article(one, articles.get(key, []))) for key, one in zip(keys, entries, strict=True)
        ]
    if hindsight.earlier_articles or hindsight.earlier_products:
        _add_earlier(job, keys, known, hindsight)

    records = list(zip(pieces, entries, known, strict=True))
    if joined := [(entry, one) for piece, entry, one in records if not piece.kind]:
        _add_products_of_articles(
            job, delivery, [entry for entry, _ in joined], [one for _, one in joined], hindsight
        )
    if delivery.matched:
        return known
    own = [record for record in records if record[0].kind == "product" and not record[2].product]
    sought = [
        (piece.key or "", entry.product.record.gtin if entry.product else None, piece.manufacturer)
        for piece, entry, _ in own
    ]
    for (_, _, one), product in zip(own, recognise_products(job, delivery, sellers, sought), strict=True):
        one.product = product
    return known


def _as_matched(job: Job, pieces: Sequence[Piece]) -> list[Known]:
    held = stored.by_id(job.connection, {piece.record_id for piece in pieces if piece.record_id})
    found = [(piece.kind, held.get(piece.record_id or 0)) for piece in pieces]
    return [Known(product=one) if kind == "product" else Known(one) for kind, one in found]


def _add_products_of_articles(
    job: Job, delivery: Delivery, entries: Sequence[Entry], known: Sequence[Known], hindsight: Hindsight
) -> None:
    mapped = _mapped_products(job, [entry.key for entry in entries if entry.key])
    current_ids = [_current_product(entry, one, mapped) for entry, one in zip(entries, known, strict=True)]
    current = stored.by_id(job.connection, {product_id for product_id in current_ids if product_id})
    seeking = []
    for entry, one, product_id in zip(entries, known, current_ids, strict=True):
        if one.product:
            continue
        if product_id and _keeps(job, entry, one, current[product_id], bool(delivery.matched)):
            one.product = current[product_id]
        elif entry.product and shareable_identity(entry.product.record):
            seeking.append((entry.product.record, one, product_id))

    identities = {identity_of(product) for product, _, _ in seeking}
    products = stored.by_identity(job.connection, job.supplier_id, identities)
    late = stored.by_id(
        job.connection, {hindsight.identities[one] for one in identities if one in hindsight.identities}
    )
    for product, one, product_id in seeking:
        identity = identity_of(product)
        candidates = sorted(products.get(identity, []), key=lambda other: other.id != product_id)
        fitting = (other for other in candidates if other.live or not differ(other.record.gtin, product.gtin))
        one.product = next(fitting, None) or late.get(hindsight.identities.get(identity, 0))
    unknown = [(product, one) for product, one, _ in seeking if not one.product]
    sought = [(identity_of(product), product.gtin, product.manufacturer) for product, _ in unknown]
    for (_, one), found in zip(unknown, products_by_name(job, sought), strict=True):
        one.product = found


def _add_earlier(job: Job, keys: list[str], known: list[Known], hindsight: Hindsight) -> None:
    pairs = [(hindsight.earlier_articles.get(key, 0), hindsight.earlier_products.get(key, 0)) for key in keys]
    earlier = stored.by_id(job.connection, set().union(*pairs))
    for key, one, (article_id, product_id) in zip(keys, known, pairs, strict=True):
        one.earlier_article, one.earlier_product = earlier.get(article_id), earlier.get(product_id)
        if job.rules.choice(RENUMBERING, number_of(key)) == "renumber":
            one.article, one.product = one.earlier_article or one.article, one.earlier_product


def _same_article(entry: Entry, candidates: list[Stored[Article]]) -> Stored[Article] | None:
    """A removed article returns, unless its number now has another GTIN."""
    gtin = entry.article.record.gtin if entry.article else None
    return next((one for one in candidates if one.live or not differ(one.record.gtin, gtin)), None)


def _mapped_products(job: Job, keys: list[str]) -> dict[str, tuple[int, bool]]:
    """Each key's product, and whether it came with an article."""
    rows = job.connection.execute(
        """
        SELECT key, product_id, article_id IS NOT NULL
        FROM unnest(%s::text[]) AS wanted,
            LATERAL (SELECT * FROM channel_mappings WHERE channel_id = %s AND key = wanted LIMIT 1) m
        WHERE product_id IS NOT NULL
        """,
        [keys, job.channel_id],
    )
    return {key: (product_id, with_article) for key, product_id, with_article in rows}


def _current_product(entry: Entry, known: Known, mapped: dict[str, tuple[int, bool]]) -> int | None:
    """The article's product, or the one that was delivered under this key ahead of any article."""
    if not entry.product:
        return None
    if known.article:
        return known.article.record.product_id
    product_id, with_article = mapped.get(entry.key or "", (None, False))
    return None if with_article else product_id


def _keeps(job: Job, entry: Entry, known: Known, current: Stored[Product], is_planned: bool) -> bool:
    assert entry.product
    delivered = entry.product.record
    renumbers = differ((current.identity or "").partition(SEPARATOR)[2], delivered.number)
    # It has too little to describe another product, but must not rename a shared one or take a number.
    if entry.intent == "amend":
        return not (
            renumbers and (_is_shared(job, current.id) or (is_planned and _is_taken(job, delivered, current)))
        )
    if renumbers:
        return False
    # Another product would lack all that the plan leaves untouched, and nothing names one.
    if is_planned and not shareable_identity(delivered):
        return True
    # Articles that share a product, such as a piece and a box, each have their own GTIN.
    earlier = known.article.record if known.article else current.record
    return not (entry.article and differ(earlier.gtin, delivered.gtin))


def _is_shared(job: Job, product_id: int) -> bool:
    query = "SELECT FROM records WHERE product_id = %s AND NOT removed LIMIT 2"
    return job.connection.execute(query, [product_id]).rowcount > 1


def _is_taken(job: Job, delivered: Product, current: Stored[Product]) -> bool:
    identity = identity_of(delivered, current.identity)
    namesakes = stored.by_identity(job.connection, job.supplier_id, [identity]).get(identity, ())
    return not identity.startswith(SEPARATOR) and any(one.live for one in namesakes)
