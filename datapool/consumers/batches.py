"""Many records at once, by what they are known by."""

from collections.abc import Collection

from sqlalchemy import BigInteger, Text, any_, literal, or_, select
from sqlalchemy.dialects.postgresql import ARRAY

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import Page, Published, Query, cleaned, filters, records_by_id
from datapool.consumers.matching import id_literal, unindexed
from datapool.master.tables import records
from datapool.pool import Pool
from datapool.records import values
from datapool.records.model import Product

MAX_RELATED = 1000


def find_batch(
    pool: Pool,
    actor: Actor,
    query: Query,
    after: int,
    limit: int,
    *,
    ids: Collection[int] = (),
    gtins: Collection[str] = (),
    numbers: Collection[str] = (),
) -> Page:
    """By pool id, the query's records that have any of the keys."""
    has_key = or_(
        records.c.id == any_(literal(list(ids), ARRAY(BigInteger))),
        records.c.gtin == any_(literal([values.gtin(cleaned(one)) for one in gtins], ARRAY(Text))),
        records.c.number == any_(literal(list(map(cleaned, numbers)), ARRAY(Text))),
    )
    chosen = select(records.c.id).where(
        has_key, unindexed(records.c.id > id_literal(after), *filters(actor, query))
    )
    with pool.reading() as connection:
        found = connection.scalars(chosen.order_by(records.c.id + 0).limit(limit + 1)).all()
    items = list(records_by_id(pool, actor, found[:limit]).values())
    return Page(items, found[limit - 1] if len(found) > limit else None)


def related_records(pool: Pool, actor: Actor, supplier: str, product: Product) -> dict[str, Published]:
    """By number. A relation names one of its supplier's articles or, failing that, products."""
    numbers = [one.number for one in product.relations if one.number][:MAX_RELATED]
    if not numbers:
        return {}
    found = find_batch(pool, actor, Query(supplier=supplier), 0, 2 * MAX_RELATED, numbers=numbers).items
    articles_last = sorted(found, key=lambda one: not isinstance(one.record, Product))
    return {one.record.number or "": one for one in articles_last}
