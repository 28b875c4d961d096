"""Look-up in MASTER."""

import re
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    BigInteger,
    BindParameter,
    ColumnElement,
    Connection,
    ScalarSelect,
    Select,
    any_,
    bindparam,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.access import Grant
from datapool.consumers.matching import Typed, id_literal
from datapool.consumers.word_lists import first_products, first_records
from datapool.database import MAX_POOL_ID
from datapool.errors import NotFound, PoolError
from datapool.master.tables import records, versions
from datapool.pool import Pool
from datapool.provisions.models import Publication
from datapool.records import documents, values
from datapool.records.model import EXPIRED, AnyRecord, Kind, kind_of


@dataclass(frozen=True)
class Query:
    """Every filter that is set must match."""

    kind: Kind | None = None
    clean_set: bool = False
    supplier: str | None = None
    gtin: str | None = None
    number: str | None = None
    q: str | None = None
    modified_since: datetime | None = None
    product_id: int | None = None
    hide_expired: bool = False

    @property
    def typed(self) -> Typed | None:
        text = cleaned(self.q or "")
        return Typed.of(text) if text else None


class Published(msgspec.Struct, gc=False):
    """A record as one actor may see it."""

    pool_url: str
    id: int
    supplier: str
    supplier_name: str
    removed: bool
    modified_at: datetime
    document: str
    restricted: str | None

    @property
    def record(self) -> AnyRecord:
        return documents.decode(self.document, self.restricted)

    def json(self) -> bytes:
        """The same object in the API and in an export."""
        head = {"id": self.id, "supplier": self.supplier, "modified_at": self.modified_at.astimezone(UTC)}
        document = self.document
        if not document.startswith('{"kind":"article"'):
            document = documents.STORED_FILE.sub(self._with_addresses, document)
        body = documents.whole_json(document, self.restricted)
        return b"%b,%b" % (msgspec.json.encode(head)[:-1], body[1:])

    def _with_addresses(self, file: re.Match[str]) -> str:
        url = f"{_escaped(self.pool_url)}/api/v1/products/{self.id}/media/{file[1]}"
        return (
            f'{file[0]},"url":"{url}","thumbnail_url":"{url}/thumbnail"'
            if file[2]
            else f'{file[0]},"url":"{url}"'
        )


@cache
def _escaped(text: str) -> str:
    return msgspec.json.encode(text)[1:-1].decode()


class Page(NamedTuple):
    items: list[Published]
    # The id to pass as `after` for the next page, if there is one.
    next: int | None


def find_records(pool: Pool, actor: Actor, query: Query, after: int = 0, limit: int = 100) -> Page:
    """In the order of pool ids, so a page costs the same wherever it lies."""
    with pool.reading() as connection:
        if typed := query.typed:
            by_words_alone = query.kind == "product" and query.gtin is None and query.number is None
            first = first_products if by_words_alone else first_records
            ids = first(connection, typed, list(filters(actor, replace(query, q=None))), after, limit + 1)
            rows = connection.execute(_by_ids(actor), {"ids": ids}).all()
        else:
            keys = _keys(query)
            statement = _page(actor, replace(query, supplier=None, gtin=None, number=None), tuple(keys))
            rows = connection.execute(
                statement, {**keys, "after": min(after, MAX_POOL_ID), "limit": limit + 1}
            ).all()
    items = [Published(pool.settings.url, *row) for row in rows[:limit]]
    return Page(items, items[-1].id if len(rows) > limit else None)


# Building a statement takes longer than running it, so those for look-ups are kept.
@lru_cache(maxsize=512)
def _page(actor: Actor, query: Query, keys: tuple[str, ...]) -> Select[*tuple[Any, ...]]:
    conditions = [*filters(actor, query), *(_has_key(name, bindparam(name)) for name in keys)]
    chosen = select(records.c.id).where(*conditions, records.c.id > bindparam("after"))
    page = chosen.order_by(records.c.id).limit(bindparam("limit")).subquery()
    return published(actor).join(page, page.c.id == records.c.id)


@lru_cache(maxsize=256)
def _by_ids(actor: Actor) -> Select[*tuple[Any, ...]]:
    return published(actor).where(records.c.id == any_(bindparam("ids", type_=ARRAY(BigInteger))))


def get_record(pool: Pool, actor: Actor, record_id: int, kind: Kind | None = None) -> Published:
    """Also finds an article in the clean set."""
    found = records_by_id(pool, actor, [record_id]).get(record_id)
    if not found or kind not in (None, kind_of(found.record)):
        raise NotFound(f"There is no {kind or 'record'} {record_id}.")
    return found


def records_by_id(pool: Pool, actor: Actor, ids: Collection[int]) -> dict[int, Published]:
    """Those that exist and that the actor may see, articles in the clean set too."""
    with pool.reading() as connection:
        rows = connection.execute(_by_ids(actor), {"ids": [one for one in ids if 0 < one <= MAX_POOL_ID]})
        return {row.id: Published(pool.settings.url, *row) for row in rows}


def stream(pool: Pool, connection: Connection, statement: Select[*tuple[Any, ...]]) -> Generator[Published]:
    """The rows of a narrowed `published`, in flat memory. The connection stays free for other selects."""
    url = pool.settings.url
    with connection.execute(statement, execution_options={"yield_per": 1000}) as result:
        for rows in result.partitions():
            yield from [Published(url, *row) for row in rows]


def visible_suppliers(pool: Pool, actor: Actor) -> Sequence[Supplier]:
    query = select(Supplier).where(*access.visible(actor, Supplier.id)).order_by(Supplier.name)
    with pool.transaction() as session:
        return session.scalars(query).all()


def require_suppliers(session: Session, actor: Actor, codes: Sequence[str]) -> None:
    """A mistyped code would select nothing, and nobody would notice."""
    visible = set(session.scalars(select(Supplier.code).where(*access.visible(actor, Supplier.id))))
    for code in codes:
        if code not in visible:
            raise PoolError(f"There is no supplier {code} whose records you can see.")


def published(actor: Actor) -> Select[*tuple[Any, ...]]:
    """All that the actor may see, the clean set too, by pool id. A row makes `Published(pool_url, *row)`."""
    # A changed grant changes every record of that supplier for that consumer.
    modified_at = func.greatest(Publication.published_at, Grant.changed_at).label("modified_at")
    return (
        select(records.c.id, Supplier.code, Supplier.name, records.c.removed, modified_at)
        .add_columns(versions.c.document, access.restricted_values(actor, records.c.supplier_id))
        .select_from(records)
        .join(versions, (versions.c.run_id == records.c.run_id) & (versions.c.record_id == records.c.id))
        .join(Supplier, Supplier.id == records.c.supplier_id)
        .join(Publication, Publication.run_id == access.last_visible_run(actor))
        .outerjoin(Grant, (Grant.supplier_id == records.c.supplier_id) & access.grants_to(actor))
        .where(*access.visible(actor, records.c.supplier_id))
        .order_by(records.c.id)
    )


def filters(actor: Actor, query: Query) -> Iterator[ColumnElement[bool]]:
    """Conditions on `records` alone, the actor's access among them."""
    yield from access.visible(actor, records.c.supplier_id)
    yield records.c.removed if query.clean_set else ~records.c.removed
    if query.kind:
        yield records.c.kind == query.kind
    for name, value in _keys(query).items():
        yield _has_key(name, value)
    if query.product_id is not None:
        yield records.c.product_id == id_literal(query.product_id)
    if query.hide_expired:
        yield records.c.status_code != EXPIRED
    if query.modified_since:
        yield from _modified_since(actor, query.modified_since)
    if typed := query.typed:
        yield typed.finds_among_all(with_articles=query.kind != "product")


def _keys(query: Query) -> dict[str, str]:
    """The values for `_has_key`."""
    gtin = query.gtin and (values.gtin(cleaned(query.gtin)) or "")
    given = {"supplier": query.supplier, "gtin": gtin, "number": query.number}
    return {name: cleaned(value) for name, value in given.items() if value is not None}


def _has_key(name: str, value: str | BindParameter[str]) -> ColumnElement[bool]:
    return records.c.supplier_id == supplier_named(value) if name == "supplier" else records.c[name] == value


def supplier_named(code: str | BindParameter[str]) -> ScalarSelect[int]:
    named = select(Supplier.id).filter_by(code=cleaned(code) if isinstance(code, str) else code)
    return named.correlate(None).scalar_subquery()


def _modified_since(actor: Actor, moment: datetime) -> Iterator[ColumnElement[bool]]:
    runs = select(Publication.run_id).where(*access.concerning(actor), Publication.published_at >= moment)
    runs, resets = runs.correlate(None), access.reset_since(actor, moment)
    # This spares a poll that finds nothing the scan of MASTER.
    yield runs.exists() | resets.exists()
    yield access.last_visible_run(actor).in_(runs) | records.c.supplier_id.in_(resets)


def cleaned(given: str) -> str:
    """PostgreSQL takes no NUL, and no stored value has one."""
    return values.line(given.replace("\0", "\ufffd")) or ""
