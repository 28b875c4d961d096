"""The world of a supplier's scripts: its own records, as MASTER holds them."""

from collections.abc import Callable, Collection
from datetime import date
from functools import lru_cache
from typing import Any

from psycopg import Connection

from datapool.master import stored
from datapool.records.attributes import Attribute
from datapool.records.model import AnyRecord, Article, Kind
from datapool.scripts import World

_RECORDS_KEPT = 4_096


def world_of(
    connection: Callable[[], Connection[Any]],
    supplier_id: int,
    today: date,
    attributes: Collection[Attribute],
) -> World:
    """`connection` is asked each time, since a forked process has its own."""

    @lru_cache(_RECORDS_KEPT)
    def look_up(kind: Kind, number: str) -> AnyRecord | None:
        found = stored.by_number(connection(), supplier_id, kind, [number]).get(number)
        return found[0].record if found and not found[0].removed else None

    def product_of(article: Article) -> AnyRecord | None:
        found = stored.by_id(connection(), [article.product_id] if article.product_id else [])
        return next((one.record for one in found.values()), None)

    return World(today, look_up, product_of, attributes)
