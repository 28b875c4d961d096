"""Records as MASTER holds them, loaded a batch at a time."""

from collections.abc import Callable, Collection
from typing import Any, LiteralString

import msgspec
from psycopg import Connection

from datapool.records import documents
from datapool.records.keys import number_of
from datapool.records.model import EXPIRED, Article, Kind, Product

# `+ 0` keeps the planner on the number's index while it knows nothing of a new supplier.
_NUMBERED: LiteralString = "r.number = ANY(%b::text[]) AND r.supplier_id + 0 = %s AND r.kind = %s"


class Stored[R: (Product, Article)](msgspec.Struct, gc=False):
    id: int
    run_id: int
    removed: bool
    # A product's manufacturer and number, see `staging.identity`.
    identity: str | None
    record: R

    @property
    def live(self) -> bool:
        return not self.removed and (isinstance(self.record, Article) or self.record.status_code != EXPIRED)


def by_id(connection: Connection[Any], ids: Collection[int]) -> dict[int, Stored[Any]]:
    return {one.id: one for one in _load(connection, "r.id = ANY(%b::bigint[])", [list(ids)])} if ids else {}


def by_number(
    connection: Connection[Any], supplier_id: int, kind: Kind, numbers: Collection[str]
) -> dict[str, list[Stored[Any]]]:
    """A number may have been used more than once: the live record comes first, then the latest."""
    loaded = _load(connection, _NUMBERED, [list(numbers), supplier_id, kind]) if numbers else []
    return _grouped(loaded, lambda one: one.record.number)


def by_identity(
    connection: Connection[Any], supplier_id: int, identities: Collection[str]
) -> dict[str, list[Stored[Any]]]:
    """Products, in the order of `by_number`."""
    parameters = [list(set(map(number_of, identities))), supplier_id, "product", list(identities)]
    loaded = (
        _load(connection, _NUMBERED + " AND v.identity = ANY(%b::text[])", parameters) if identities else []
    )
    return _grouped(loaded, lambda one: one.identity)


def _grouped(
    loaded: list[Stored[Any]], name_of: Callable[[Stored[Any]], Any]
) -> dict[str, list[Stored[Any]]]:
    found: dict[str, list[Stored[Any]]] = {}
    for one in sorted(loaded, key=lambda one: (not one.live, 0 if one.live else -one.run_id, one.id)):
        found.setdefault(name_of(one), []).append(one)
    return found


def _load(connection: Connection[Any], condition: LiteralString, parameters: list[Any]) -> list[Stored[Any]]:
    rows = connection.execute(
        f"""
        SELECT r.id, r.run_id, r.removed, v.identity, v.document, v.restricted
        FROM records r
        JOIN versions v ON (v.run_id, v.record_id) = (r.run_id, r.id)
        WHERE {condition}
        """,
        parameters,
        binary=True,
    )
    return [from_row(row) for row in rows.fetchall()]


def from_row(row: tuple[Any, ...]) -> Stored[Any]:
    record_id, run_id, removed, identity, document, restricted = row
    record: Any = documents.decode(document, restricted)
    return Stored(record_id, run_id, removed, identity, record)
