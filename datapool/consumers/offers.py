"""Every supplier's articles for a product's GTIN, each with its prices per unit."""

from collections.abc import Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

import msgspec
from sqlalchemy import BigInteger, any_, func, literal, select, true
from sqlalchemy.dialects.postgresql import ARRAY

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import Published, Query, filters, records_by_id
from datapool.consumers.matching import found, id_literal, is_in, unindexed
from datapool.master.tables import records
from datapool.pool import Pool
from datapool.records import values
from datapool.records.model import PUBLIC_PRICE_TYPES, Article, DecimalText, Ordering, Price
from datapool.records.prices import Validity, rank, validity

DECIMALS = 8
_WIDE = Context(prec=500, rounding=ROUND_HALF_UP)

_subject = records.alias("subject")


class UnitPrice(msgspec.Struct):
    """`amount` buys one `unit`, and `content_amount` one `content_unit` of a pack, to 8 decimals."""

    amount: DecimalText | None
    unit: str | None
    content_amount: DecimalText | None
    content_unit: str | None
    validity: Validity
    price: Price


class Offer(NamedTuple):
    article: Published
    prices: list[UnitPrice]


class Offers(NamedTuple):
    items: list[Offer]
    # Those that come after the items.
    more: int

    @property
    def next(self) -> int | None:
        return self.items[-1].article.id if self.more and self.items else None


def offers_for(
    pool: Pool,
    actor: Actor,
    subjects: Sequence[Published],
    after: int,
    limit: int,
    supplier: str | None = None,
) -> dict[int, Offers]:
    """For each record by pool id: the articles that have its GTIN, or whose product has it or is it."""
    wanted = literal([one.id for one in subjects], ARRAY(BigInteger))
    alike = select(found.c.id).where((found.c.id == _subject.c.id) | (found.c.gtin == _subject.c.gtin))
    alike = alike.correlate(_subject)
    articles = (
        select(records.c.id, func.count().over().label("total"))
        .where(is_in(records.c.id, alike) | is_in(records.c.product_id, alike))
        .where(
            unindexed(
                records.c.id > id_literal(after), *filters(actor, Query(kind="article", supplier=supplier))
            )
        )
        .order_by(records.c.id + 0)
        .limit(limit)
        .lateral()
    )
    query = select(_subject.c.id, *articles.c).join(articles, true()).where(_subject.c.id == any_(wanted))
    with pool.reading() as connection:
        rows = connection.execute(query).all()
    published, today = records_by_id(pool, actor, [row[1] for row in rows]), pool.settings.today()
    items: dict[int, list[Offer]] = {one.id: [] for one in subjects}
    for subject_id, article_id, _ in rows:
        if article := published.get(article_id):
            record = article.record
            assert isinstance(record, Article)
            items[subject_id].append(Offer(article, unit_prices(record, today)))
    more = {subject_id: max(0, total - limit) for subject_id, _, total in rows}
    return {subject_id: Offers(some, more.get(subject_id, 0)) for subject_id, some in items.items()}


def unit_prices(article: Article, today: date) -> list[UnitPrice]:
    """The leading one of each type and currency. Valid ones come first, and among them the list price."""
    kinds: dict[tuple[str | None, ...], list[Price]] = {}
    for price in article.prices:
        kinds.setdefault((price.type, price.currency, *price.territories), []).append(price)
    chosen = [min(prices, key=lambda one: rank(one, today)) for prices in kinds.values()]
    chosen.sort(
        key=lambda one: (rank(one, today)[0], one.type != "net_list", one.type not in PUBLIC_PRICE_TYPES)
    )
    return [_per_unit(one, article.ordering or Ordering(), today) for one in chosen]


def _per_unit(price: Price, ordering: Ordering, today: date) -> UnitPrice:
    is_pack = price.unit == ordering.unit and ordering.content_quantity not in (None, "0", "1")
    return UnitPrice(
        _divided(price.amount, price.quantity),
        price.unit,
        _divided(price.amount, price.quantity, ordering.content_quantity) if is_pack else None,
        ordering.content_unit if is_pack else None,
        validity(price, today),
        price,
    )


def _divided(amount: DecimalText | None, *divisors: DecimalText | None) -> DecimalText | None:
    if amount is None:
        return None
    quotient = Decimal(amount)
    for divisor in divisors:
        quotient = _WIDE.divide(quotient, Decimal(divisor or 1) or 1)
    return values.spell(_WIDE.quantize(quotient, Decimal(10) ** -DECIMALS))
