"""One supplier's catalogue, as the writers of both standards take it."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Text, any_, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from datapool.accounts.models import Gln, Supplier
from datapool.exports.content import Content, addressed, most_used
from datapool.formats.delivery import OWN_EXPORT
from datapool.master.tables import records
from datapool.records.model import Article, Kind, Language, Product
from datapool.standards.shapes import Note
from datapool.standards.spelling import Market


class Heading(NamedTuple):
    code: str
    name: str
    gln: str | None
    day: date
    # In both, the most used comes first.
    languages: list[Language]
    markets: list[Market]
    creator: str = OWN_EXPORT


class Sale(NamedTuple):
    product: Product | None
    articles: list[Article]
    # For relations that name another kind of record than the standard's do, the number that it wants.
    numbers: dict[str, str]

    def related(self, notes: list[Note]) -> Product:
        """The product, whose relations then name what the standard's do."""
        assert self.product
        relations = []
        for one in self.product.relations:
            if other := self.numbers.get(one.number or ""):
                notes.append(Note("relations", one.number, f"is given as {other}, as the format names it"))
            relations.append(replace(one, number=other) if other else one)
        return replace(self.product, relations=relations)


class Catalogue(NamedTuple):
    heading: Heading
    sales: Iterable[Sale]


def catalogues(content: Content, relations_name: Kind) -> Iterator[Catalogue]:
    """One for each supplier that has a record in it."""
    connection = content.snapshot.connection
    gln = select(func.min(Gln.gln)).filter_by(supplier_id=Supplier.id).scalar_subquery()
    suppliers = select(Supplier.id, Supplier.code, Supplier.name, gln).order_by(Supplier.code)
    chosen = Supplier.id.in_(select(records.c.supplier_id).where(content.condition))
    for supplier_id, code, name, first_gln in connection.execute(suppliers.where(chosen)).all():
        own = Content(content.snapshot, content.condition & (records.c.supplier_id == supplier_id))
        usual = own.languages, most_used(own.survey.markets)
        heading = Heading(code, name, first_gln, content.snapshot.pool.settings.today(), *usual)
        yield Catalogue(heading, _sales(own, supplier_id, relations_name))


def _sales(content: Content, supplier_id: int, relations_name: Kind) -> Iterator[Sale]:
    for batch in content.batches():
        products = [addressed(one.product) for one in batch]
        related = {relation.number for one in products if one for relation in one.relations}
        numbers = _numbers_as(relations_name, content, supplier_id, related) if related else {}
        for product, offer in zip(products, batch, strict=True):
            articles: list[Any] = [one.record for one in offer.articles]
            yield Sale(product, articles, numbers)


def _numbers_as(kind: Kind, content: Content, supplier_id: int, given: Collection[str]) -> dict[str, str]:
    """For each number that only a record of the other kind has, that of its article or product."""
    article, product, namesake = records.alias("article"), records.alias("product"), records.alias("namesake")
    own, other = (article, product) if kind == "article" else (product, article)
    # `+ 0` keeps the planner on the number's index.
    taken = select(namesake.c.id).where(
        namesake.c.number == other.c.number,
        namesake.c.supplier_id + 0 == supplier_id,
        namesake.c.kind == kind,
    )
    pairs = (
        select(other.c.number, func.min(own.c.number))
        .join_from(article, product, article.c.product_id == product.c.id)
        .where(other.c.number == any_(literal(list(given), ARRAY(Text))))
        .where(other.c.supplier_id + 0 == supplier_id, ~article.c.removed, ~taken.exists())
        .group_by(other.c.number)
    )
    return dict(content.snapshot.connection.execute(pairs).all())
