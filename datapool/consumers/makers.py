"""Which of several suppliers' records for one GTIN is the manufacturer's own."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Gln, Supplier
from datapool.consumers import access
from datapool.consumers.catalogue import Published
from datapool.records.model import Product
from datapool.records.words import words


class Company(NamedTuple):
    id: int
    code: str
    name: str
    glns: list[str | None]


def companies(connection: Connection, actor: Actor) -> dict[str, Company]:
    """The suppliers that the actor may see, by code."""
    return {row.code: Company(*row) for row in connection.execute(_companies(actor))}


@lru_cache(maxsize=256)
def _companies(actor: Actor) -> Select[*tuple[Any, ...]]:
    query = select(Supplier.id, Supplier.code, Supplier.name, func.array_agg(Gln.gln)).outerjoin(Gln)
    return query.where(*access.visible(actor, Supplier.id)).group_by(Supplier.id)


def leading(candidates: Sequence[Published], suppliers: Mapping[str, Company]) -> Published:
    """By the manufacturer's GLN, else by its name, else the first product."""

    def standing(published: Published) -> tuple[bool, bool, bool]:
        record, supplier = published.record, suppliers.get(published.supplier)
        if not isinstance(record, Product) or not supplier:
            return False, False, False
        by_gln = record.manufacturer_gln is not None and record.manufacturer_gln in supplier.glns
        return by_gln, _same_name(record.manufacturer or "", supplier.name), True

    return max(candidates, key=standing) if len(candidates) > 1 else candidates[0]


def _same_name(manufacturer: str, supplier: str) -> bool:
    """One may go on with more words, such as `B.V.`."""
    pairs = list(zip(words(manufacturer), words(supplier), strict=False))
    return bool(pairs) and all(one == other for one, other in pairs)
