"""Look-up in MASTER."""

import re
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    ScalarSelect,
    Select,
    any_,
    cast,
    func,
    literal,
    or_,
    select,
    union,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.access import Grant
from datapool.errors import NotFound, PoolError
from datapool.master.tables import records, versions
from datapool.pool import Pool
from datapool.provisions.models import Publication
from datapool.records import documents, values
from datapool.records.model import EXPIRED, AnyRecord, Kind
from datapool.records.words import compact, words

MAX_QUERY_WORDS = 12
MAX_POOL_ID = 2**63 - 1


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
    ids = select(records.c.id).where(*filters(actor, query), records.c.id > _pool_id(after))
    page = ids.order_by(records.c.id).limit(limit + 1).subquery()
    with pool.engine.connect() as connection:
        rows = connection.execute(published(actor).join(page, page.c.id == records.c.id)).all()
    items = [Published(pool.settings.url, *row) for row in rows[:limit]]
    return Page(items, items[-1].id if len(rows) > limit else None)


def get_record(pool: Pool, actor: Actor, record_id: int, kind: Kind | None = None) -> Published:
    """Also finds an article in the clean set."""
    query = published(actor).where(records.c.id == _pool_id(record_id))
    with pool.engine.connect() as connection:
        row = connection.execute(query.where(records.c.kind == kind) if kind else query).first()
    if not row:
        raise NotFound(f"There is no {kind or 'record'} {record_id}.")
    return Published(pool.settings.url, *row)


def records_by_id(pool: Pool, actor: Actor, ids: Collection[int]) -> dict[int, Published]:
    """Those that exist and that the actor may see, articles in the clean set too."""
    wanted = literal([one for one in ids if 0 < one <= MAX_POOL_ID], ARRAY(BigInteger))
    with pool.engine.connect() as connection:
        rows = connection.execute(published(actor).where(records.c.id == any_(wanted)))
        return {row.id: Published(pool.settings.url, *row) for row in rows}


def stream_records(pool: Pool, actor: Actor, query: Query) -> Generator[Published]:
    """All matches from one snapshot, in flat memory."""
    with pool.engine.connect() as connection:
        yield from stream(pool, connection, published(actor).where(*filters(actor, query)))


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
    if query.supplier is not None:
        yield records.c.supplier_id == supplier_named(query.supplier)
    if query.gtin is not None:
        yield records.c.gtin == (values.gtin(_text(query.gtin)) or "")
    if query.number is not None:
        yield records.c.number == _text(query.number)
    if query.product_id is not None:
        yield records.c.product_id == _pool_id(query.product_id)
    if query.hide_expired:
        yield records.c.status_code != EXPIRED
    if query.modified_since:
        yield from _modified_since(actor, query.modified_since)
    if query.q and (text := _text(query.q)):
        yield records.c.id.in_(_matching_ids(text, query.kind))


def supplier_named(code: str) -> ScalarSelect[int]:
    return select(Supplier.id).filter_by(code=_text(code)).correlate(None).scalar_subquery()


def _modified_since(actor: Actor, moment: datetime) -> Iterator[ColumnElement[bool]]:
    runs = select(Publication.run_id).where(*access.concerning(actor), Publication.published_at >= moment)
    runs, resets = runs.correlate(None), access.reset_since(actor, moment)
    # This spares a poll that finds nothing the scan of MASTER.
    yield runs.exists() | resets.exists()
    yield access.last_visible_run(actor).in_(runs) | records.c.supplier_id.in_(resets)


def _matching_ids(text: str, kind: Kind | None) -> Any:
    """By GTIN, by number with any punctuation, or by the beginnings of all the words."""
    found, own = records.alias("found"), records.alias("own")
    conditions = [found.c.gtin == (values.gtin(text) or ""), found.c.number == text]
    if terms := words(text)[:MAX_QUERY_WORDS]:
        # Words hold letters and digits only, so none of them is an operator.
        pattern = f"({' & '.join(f'{term}:*' for term in terms)}) | {compact(text)}"
        conditions.append(found.c.words.op("@@")(cast(pattern, TSQUERY)))
    matches = select(found.c.id).where(or_(*conditions))
    if kind == "product":
        return matches
    return union(matches, select(own.c.id).where(own.c.product_id.in_(matches)))


def _text(given: str) -> str:
    """PostgreSQL takes no NUL, and no stored value has one."""
    return values.line(given.replace("\0", "\ufffd")) or ""


def _pool_id(number: int) -> Any:
    return literal(max(0, min(number, MAX_POOL_ID)), BigInteger)
