"""The records that go into one file, read from a snapshot in the ways that the formats need."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, any_, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from datapool.consumers.catalogue import Published, published, stream
from datapool.consumers.changes import Snapshot
from datapool.master.tables import records
from datapool.provisions.attributes import attributes_of
from datapool.records import documents
from datapool.records.attributes import Attribute
from datapool.records.model import AnyRecord, Article, Kind, Language
from datapool.standards.spelling import Market

_BATCH = 200


class Offer(NamedTuple):
    """A product, with those of its articles that go into the file."""

    product: Published | None
    articles: list[Published]


def addressed(product: Published | None) -> Any:
    """Its record, with the addresses of the files that the pool holds."""
    return product and documents.decode(product.json(), None)


class Removal(NamedTuple):
    """A record that the reader of earlier files must drop, as those files named it."""

    id: int
    supplier: str
    kind: Kind
    number: str | None


@dataclass
class Survey:
    """What a file must say before its first record."""

    languages: Counter[Language] = field(default_factory=Counter)
    markets: Counter[Market] = field(default_factory=Counter)
    attributes: set[str] = field(default_factory=set)

    def add(self, record: AnyRecord) -> None:
        worded: list[dict[Language, Any]]
        if isinstance(record, Article):
            self.markets.update(Market(one.currency, tuple(one.territories)) for one in record.prices)
            worded = [one.names for one in record.packaging]
        else:
            self.attributes.update(record.attributes)
            worded = [record.series, record.type_names, *(one.descriptions for one in record.relations)]
            worded += [one.captions | one.alt_texts for one in record.media]
        self.languages.update(set(record.texts).union(*worded))


def most_used[T](counts: Counter[T]) -> list[T]:
    return sorted(counts, key=lambda one: (-counts[one], str(one)))


@dataclass(frozen=True)
class Content:
    snapshot: Snapshot
    # On `records`.
    condition: ColumnElement[bool]
    # Set if the file has only the changes since an earlier one.
    removals: Iterable[Removal] | None = None

    def records(self) -> Iterator[Published]:
        return self._where(self.condition)

    def offers(self) -> Iterator[Offer]:
        for batch in self.batches():
            yield from batch

    def batches(self) -> Iterator[list[Offer]]:
        """In the order of the products. Only ids are sorted, which is far less work than whole records."""
        head = func.coalesce(records.c.product_id, records.c.id)
        articles = func.array_agg(records.c.id).filter(records.c.kind == "article")
        heads = select(head, articles).where(self.condition).group_by(head).order_by(head)
        with self.snapshot.connection.execute(heads, execution_options={"yield_per": _BATCH}) as result:
            for rows in result.partitions():
                groups = {first: sorted(ids or ()) for first, ids in rows}
                wanted = literal(list(set(groups).union(*groups.values())), ARRAY(BigInteger))
                found = {one.id: one for one in self._where(records.c.id == any_(wanted))}
                yield [
                    Offer(None if first in ids else found[first], [found[one] for one in ids])
                    for first, ids in groups.items()
                ]

    @cached_property
    def survey(self) -> Survey:
        survey = Survey()
        for product, articles in self.offers():
            for one in filter(None, (product, *articles)):
                survey.add(one.record)
        return survey

    @property
    def languages(self) -> list[Language]:
        return most_used(self.survey.languages) or ["en"]

    @cached_property
    def attributes(self) -> list[Attribute]:
        """As their suppliers define them."""
        connection = self.snapshot.connection
        suppliers = connection.scalars(select(records.c.supplier_id).where(self.condition).distinct()).all()
        with Session(connection) as session:
            return [one for supplier_id in suppliers for one in attributes_of(session, supplier_id)]

    def _where(self, condition: ColumnElement[bool]) -> Iterator[Published]:
        now = self.snapshot
        return stream(now.pool, now.connection, published(now.actor).where(condition))
