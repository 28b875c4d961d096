"""A page of a list that is narrowed by a typed text, without gathering all that a common word finds."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Select, func, select, union

from datapool.consumers.matching import Condition, Typed, by_blocks, found, id_literal, unindexed
from datapool.master.tables import records

# A text that finds this many records is common, and then the next records are simply tried in turn.
COMMON = 500
MAX_TRIED = 20_000

_product = records.alias("product")


def first_products(
    connection: Connection, typed: Typed, conditions: Sequence[Condition], after: int, limit: int
) -> Sequence[int]:
    by_words = by_blocks(records, typed.pattern, conditions, id_literal(after)).limit(limit)
    literally = _ids(conditions, after).where(typed.is_literally(records))
    return connection.scalars(union(by_words, literally).order_by("id").limit(limit)).all()


def first_records(
    connection: Connection, typed: Typed, conditions: Sequence[Condition], after: int, limit: int
) -> Sequence[int]:
    """An article is found by its product too, whose id may lie anywhere."""
    some = by_blocks(found, typed.pattern).limit(COMMON)
    own = union(some, select(found.c.id).where(typed.is_literally(found))).subquery()
    count, first = connection.execute(select(func.count(), func.min(own.c.id))).one()
    if count >= COMMON:
        next_ones = select(records).where(records.c.id >= _start(typed, after, first), *conditions)
        tried = next_ones.order_by(records.c.id).limit(MAX_TRIED).subquery()
        fitting = select(tried.c.id).where(typed.finds(tried) | _finds_product(typed, tried.c.product_id))
        ids = connection.scalars(fitting.order_by(tried.c.id).limit(limit)).all()
        if len(ids) == limit or connection.scalar(select(func.count(tried.c.id))) != MAX_TRIED:
            return ids
    matches = _ids(conditions, after).where(typed.finds_among_all(with_articles=True))
    return connection.scalars(matches.order_by(records.c.id + 0).limit(limit)).all()


def _start(typed: Typed, after: int, first_found: int) -> ColumnElement[int]:
    """Before the first record that is found, only an article that is older than its product can match."""
    older = select(func.min(found.c.id)).where(
        found.c.product_id > found.c.id,
        found.c.id > id_literal(after),
        found.c.id < id_literal(first_found),
        _finds_product(typed, found.c.product_id),
    )
    return func.coalesce(older.scalar_subquery(), id_literal(max(after + 1, first_found)))


def _finds_product(typed: Typed, product_id: ColumnElement[int]) -> Condition:
    its = select(typed.finds(_product)).where(_product.c.id == product_id)
    return its.correlate_except(_product).scalar_subquery()


def _ids(conditions: Sequence[Condition], after: int) -> Select[int]:
    return select(records.c.id).where(unindexed(records.c.id > id_literal(after), *conditions))
