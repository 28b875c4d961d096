"""The records that a search hits, in order. Each stands for a subject: its product, or else itself."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    Select,
    Text,
    and_,
    any_,
    bindparam,
    case,
    literal,
    null,
    select,
    true,
    union,
)
from sqlalchemy.dialects.postgresql import ARRAY, distinct_on

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import Query, filters, supplier_named
from datapool.consumers.criteria import Criteria, Shape
from datapool.consumers.matching import AFTER, BLOCK, UNBOUND, Pattern, by_blocks, has_words, is_in, unindexed
from datapool.master import search_index as index
from datapool.master.tables import records

Statement = Select[*tuple[Any, ...]]


class Hit(NamedTuple):
    id: int
    subject_id: int
    # A search has one result for each: the subject's GTIN, or else its pool id.
    group: str | int
    supplier_id: int
    brand: str | None
    etim_class: str | None
    # Only within a class.
    features: str | None


class Hits:
    def __init__(self, connection: Connection, actor: Actor, criteria: Criteria) -> None:
        self._connection, self._values = connection, criteria.values()
        self._statements = _statements(actor, criteria.shape())

    def exact(self, limit: int) -> list[Hit]:
        """Those whose GTIN or number was typed."""
        return self._fetch(self._statements.exact, limit=limit) if self._statements.shape.typed else []

    def after(self, record_id: int, limit: int) -> list[Hit]:
        """The next by pool id that have the words."""
        return self._fetch(self._statements.next_ones, after=record_id, limit=limit)

    def in_groups_of(self, hits: Collection[Hit]) -> list[Hit]:
        """All that have the words and the same groups, by pool id."""
        return self._fetch(self._statements.in_groups, limit=None, **_groups(hits))

    def rivals_of(self, hits: Collection[Hit]) -> list[tuple[str, int, int]]:
        """For their GTINs, each supplier's first subject that passes the filters, whatever its words."""
        return list(
            map(tuple, self._connection.execute(self._statements.rivals, self._values | _groups(hits)))
        )

    def _fetch(self, statement: Statement, **values: object) -> list[Hit]:
        rows = self._connection.execute(statement, self._values | values).all()
        return [
            Hit(hit_id, subject_id, gtin or subject_id, supplier_id, brand, etim_class, features)
            for hit_id, subject_id, gtin, supplier_id, brand, etim_class, features in rows
        ]


def _groups(hits: Collection[Hit]) -> dict[str, object]:
    groups = {one.group for one in hits}
    return {
        "gtins": [one for one in groups if isinstance(one, str)],
        "ids": [one for one in groups if isinstance(one, int)],
    }


_SUPPLIER = supplier_named(bindparam("supplier"))
_HAS_GTIN = records.c.gtin == any_(bindparam("gtins", type_=ARRAY(Text)))
_HAS_ID = records.c.id == any_(bindparam("ids", type_=ARRAY(BigInteger)))
_OF_SUBJECT = ("gtin", "supplier_id", "brand", "etim_class")
_IS_SUBJECT = records.c.product_id.is_(None)


class _Statements:
    """For all searches of one shape, since building them takes as long as running them."""

    def __init__(self, actor: Actor, shape: Shape) -> None:
        self.shape = shape
        self._supplier_id = (
            _SUPPLIER if shape.supplier else literal(actor.supplier_id) if actor.supplier_id else None
        )
        seen = [*filters(actor, Query()), *([records.c.supplier_id == _SUPPLIER] if shape.supplier else [])]
        self._on_subject = unindexed(*seen, *shape.on_subject())
        # An article is judged by its product, further on.
        self._on_hit = [*seen, ~_IS_SUBJECT | and_(true(), *shape.on_subject())]
        self._columns = [
            *(records.c[name] for name in ("id", "product_id", *_OF_SUBJECT)),
            (records.c.features if shape.etim_class else null()).label("features"),
        ]

    @cached_property
    def exact(self) -> Statement:
        literally = select(*self._columns).where(UNBOUND.is_literally(records), unindexed(*self._on_hit))
        numbered = by_blocks(records, UNBOUND.identifier, self._on_hit, columns=self._columns)
        return self._with_subjects(select(union(literally, numbered).order_by("id").subquery()))

    @cached_property
    def next_ones(self) -> Statement:
        if required := list(self._required()):
            pattern = reduce(lambda one, other: one + " & " + other, required)
            return self._with_subjects(by_blocks(records, pattern, self._on_hit, AFTER, self._columns))
        subjects = select(*self._columns).where(records.c.id > AFTER, unindexed(_IS_SUBJECT, *self._on_hit))
        return self._with_subjects(subjects.order_by(records.c.id))

    @cached_property
    def in_groups(self) -> Statement:
        subjects = select(records.c.id).where(_HAS_GTIN | _HAS_ID, unindexed(_IS_SUBJECT)).correlate(None)
        members, conditions = is_in(records.c.id, subjects), self._on_hit
        if self.shape.typed:
            members |= is_in(records.c.product_id, subjects)
            conditions = [*conditions, has_words(records, UNBOUND.pattern)]
        chosen = select(*self._columns).where(members, unindexed(*conditions))
        return self._with_subjects(chosen.order_by(records.c.id + 0))

    @cached_property
    def rivals(self) -> Statement:
        each = (records.c.gtin, records.c.supplier_id)
        rivals = select(*each, records.c.id).where(_HAS_GTIN, unindexed(_IS_SUBJECT), self._on_subject)
        return rivals.ext(distinct_on(*each)).order_by(*each, records.c.kind.desc(), records.c.id)

    def _required(self) -> Iterator[Pattern]:
        """What the index can tell of the criteria."""
        shape, linked = self.shape, f"{BLOCK}{index.LINKED}"
        if shape.typed:
            yield UNBOUND.pattern
        if self._supplier_id is not None:
            yield BLOCK + index.supplier_tag(self._supplier_id)
            if not (shape.typed or shape.brand or shape.etim_class):
                yield literal(f"!{linked}")
        for name, tag in (("brand", index.brand_tag), ("etim_class", index.class_tag)):
            if getattr(shape, name):
                tagged = BLOCK + tag(bindparam(name, type_=Text))
                yield "(" + tagged + f" | {linked})" if shape.typed else tagged

    def _with_subjects(self, chosen: Statement) -> Statement:
        """Row by row, which keeps their order and stops at the limit."""
        hit = chosen.offset(0).subquery()
        its = select(*self._columns).where(records.c.id == hit.c.product_id, self._on_subject)
        product, is_own = its.offset(0).lateral(), hit.c.product_id.is_(None)
        subject = [
            case((is_own, hit.c[name]), else_=product.c[name]) for name in ("id", *_OF_SUBJECT, "features")
        ]
        joined = select(hit.c.id, *subject).outerjoin_from(hit, product, true())
        return joined.where(is_own | product.c.id.is_not(None)).limit(bindparam("limit", type_=BigInteger))


_statements = lru_cache(maxsize=256)(_Statements)
