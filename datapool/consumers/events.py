"""One change to a record as an actor sees it, in the feed and in the record's history."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, get_args

import msgspec
from sqlalchemy import ARRAY, ColumnElement, Text, any_, case, cast, func, literal, select

from datapool.accounts.actors import Actor
from datapool.consumers import access
from datapool.consumers.catalogue import Published
from datapool.errors import PoolError
from datapool.master.tables import versions
from datapool.records.fields import KEYED_FIELDS
from datapool.records.model import Article, Kind, Product

ChangeType = Literal["new", "changed", "expired", "removed", "reset"]
FIELDS = frozenset(Product.__struct_fields__ + Article.__struct_fields__)
_IN_A_LANGUAGE = re.compile(r"(?:texts|attributes\.[^.]+)\.([^.]+)")


@dataclass(frozen=True)
class ChangeFilter:
    """An empty collection lets all through. A reset passes whatever the kinds and fields."""

    # Their codes.
    suppliers: Collection[str] = ()
    kinds: Collection[Kind] = ()
    # Such as `prices`, `texts` or `attributes.color`. They narrow only `changed`.
    fields: Collection[str] = ()

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in get_args(Kind):
                raise PoolError(f"There is no kind {kind}. The kinds are product and article.")
        for name in self.fields:
            field, dot, key = name.partition(".")
            if not (field in KEYED_FIELDS and key if dot else field in FIELDS):
                raise PoolError(
                    f"There is no field {name}. Write it as in prices, texts, texts.nl or attributes.color."
                )


class Change(msgspec.Struct, gc=False):
    """A reset is of the kind `supplier`, and has neither id nor record."""

    kind: Kind | Literal["supplier"]
    change: ChangeType
    supplier: str
    # As this change left it.
    record: Published | None = None
    # Empty if the record is new or removed.
    changed_fields: tuple[str, ...] = ()

    @property
    def id(self) -> int | None:
        return self.record.id if self.record else None

    @property
    def changed_languages(self) -> list[str]:
        return _languages(self.changed_fields)

    def json(self, write: Callable[[Published], bytes] = Published.json) -> bytes:
        rest = _description(self.kind, self.change, self.supplier, self.changed_fields)
        if self.record is None:
            return b'{"id":null,%b,"record":null}' % rest
        return b'{"id":%d,%b,"record":%b}' % (self.record.id, rest, write(self.record))


def event_columns(
    actor: Actor, supplier_id: access.SupplierId, version: Any = versions
) -> tuple[ColumnElement[Any], ...]:
    fields = cast(func.to_json(access.changed_fields(actor, supplier_id, version)), Text)
    return (
        *(version.c.record_id, version.c.kind, version.c.change),
        case((version.c.change.in_(("changed", "expired")), fields)),
        *(version.c.document, access.restricted_values(actor, supplier_id, version)),
    )


def as_changes(rows: Iterable[Any], pool_url: str, supplier: str, supplier_name: str) -> list[Change]:
    """From rows of a time and `event_columns`."""
    return [
        Change(
            kind,
            change,
            supplier,
            Published(pool_url, record_id, supplier, supplier_name, change == "removed", at, document, rest),
            _field_names(fields),
        )
        for at, record_id, kind, change, fields, document, rest in rows
    ]


def concerns(
    actor: Actor, only: ChangeFilter, supplier_id: access.SupplierId, version: Any
) -> list[ColumnElement[bool]]:
    """Whether a version is an event for the actor, of a kind and a field that it asks for."""
    conditions = [access.is_event(actor, supplier_id, version)]
    if only.kinds:
        conditions.append(version.c.kind.in_(only.kinds))
    if only.fields:
        name = func.unnest(access.changed_fields(actor, supplier_id, version)).column_valued()
        beginnings = literal([f"{field}." for field in only.fields], ARRAY(Text))
        wanted = select(name).where(name.concat(".").op("^@", is_comparison=True)(any_(beginnings)))
        conditions.append((version.c.change != "changed") | wanted.correlate(version).exists())
    return conditions


@lru_cache(maxsize=1024)
def _field_names(as_json: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(msgspec.json.decode(as_json))) if as_json else ()


def _languages(fields: tuple[str, ...]) -> list[str]:
    return sorted({found[1] for name in fields if (found := _IN_A_LANGUAGE.fullmatch(name))})


@lru_cache(maxsize=1024)
def _description(kind: str, change: str, supplier: str, fields: tuple[str, ...]) -> bytes:
    what = {"kind": kind, "change": change, "supplier": supplier}
    return msgspec.json.encode(what | {"changed_fields": fields, "changed_languages": _languages(fields)})[
        1:-1
    ]
