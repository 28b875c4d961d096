"""Which records a typed text finds. Access is for the caller's conditions to decide."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    CompoundSelect,
    FromClause,
    Select,
    Text,
    and_,
    any_,
    bindparam,
    cast,
    func,
    literal,
    literal_column,
    select,
    true,
    union_all,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from datapool.database import MAX_POOL_ID
from datapool.master.search_index import BLOCK_BITS
from datapool.master.tables import records
from datapool.records import values
from datapool.records.words import IDENTIFIER, compact, words

MAX_WORDS = 12
# In a pattern, it stands before each word for the block that is being searched.
BLOCK = "~"

Condition = ColumnElement[bool]
Pattern = ColumnElement[str]

found = records.alias("found")
_linked, _later = records.alias("linked"), records.alias("later")
_numbered, _its_product = records.alias("numbered"), records.alias("its_product")
_BITS: ColumnElement[int] = literal_column(str(BLOCK_BITS))
_START = literal(0, BigInteger)


def typed_values(text: str) -> dict[str, str]:
    """For a `Typed`. With no letter or digit in the text, its patterns find nothing."""
    # Words hold letters and digits only, so none of them is an operator.
    typed_words = words(text)[:MAX_WORDS]
    terms = [f"{BLOCK}{word}:*" for word in typed_words]
    whole = f"{BLOCK}{compact(text)}"
    pattern = (
        terms[0] if len(terms) == 1 else f"({' & '.join(terms) or whole} | {whole} | {whole}{IDENTIFIER})"
    )
    runs = [run for run in combinations(range(len(terms) + 1), 2) if run != (0, len(terms))]
    return {
        "typed": text,
        "typed_gtin": values.gtin(text) or "",
        "pattern": pattern,
        "identifier": whole + IDENTIFIER,
        "numbers": "|".join(BLOCK + "".join(typed_words[start:end]) + IDENTIFIER for start, end in runs),
        "remainders": "|".join("&".join(terms[:start] + terms[end:]) for start, end in runs),
    }


@dataclass(frozen=True)
class Typed:
    """A GTIN, a number with any punctuation, or the beginnings of words."""

    typed: ColumnElement[str]
    typed_gtin: ColumnElement[str]
    pattern: Pattern
    # The pattern for records whose number it is.
    identifier: Pattern
    # With `|` between them: each run of its words as a number, and the words that each of those leaves.
    numbers: Pattern
    remainders: ColumnElement[str]

    @classmethod
    def of(cls, text: str) -> Typed:
        return cls(**{name: literal(value) for name, value in typed_values(text).items()})

    def is_literally(self, record: FromClause) -> Condition:
        """Whether the text is its GTIN or its number, or an article's number and words of its product."""
        by_key = (record.c.gtin == self.typed_gtin) | (record.c.number == self.typed)
        return by_key | is_in(record.c.id, self._numbered_articles)

    @cached_property
    def _numbered_articles(self) -> Select[*tuple[Any, ...]]:
        """By number first, since the index leaves out the words that an article shares with its product."""
        split = (
            func.unnest(func.string_to_array(self.numbers, "|"), func.string_to_array(self.remainders, "|"))
            .table_valued("number", "remainder")
            .render_derived()
        )
        fits = (
            select(_its_product.c.id)
            .select_from(_its_product.join(split, true()))
            .where(
                _its_product.c.id == _numbered.c.product_id,
                has_words(_numbered, split.c.number),
                has_words(_its_product, split.c.remainder),
            )
        )
        articles = by_blocks(_numbered, self.numbers, [fits.correlate(_numbered).offset(0).exists()])
        return articles.where(self.numbers != "").correlate(None)

    def finds(self, record: FromClause) -> Condition:
        """For a few rows, since it uses no index."""
        return self.is_literally(record) | has_words(record, self.pattern)

    def finds_among_all(self, with_articles: bool) -> Condition:
        """On `records`. It gathers every match, and `with_articles` adds those products' articles."""
        literally = select(found.c.id).where(self.is_literally(found))
        own = select(union_all(literally, by_blocks(found, self.pattern)).cte().c.id)
        linked = select(_linked.c.id).where(is_in(_linked.c.product_id, own))
        return is_in(records.c.id, union_all(own, linked) if with_articles else own)


# For statements that are kept, and given `typed_values` and `after` when they run.
UNBOUND = Typed(**{name: bindparam(name, type_=Text) for name in typed_values("")})
AFTER = bindparam("after", type_=BigInteger)


def by_blocks(
    record: FromClause,
    pattern: Pattern,
    conditions: Iterable[Condition] = (),
    after: ColumnElement[int] = _START,
    columns: Sequence[ColumnElement[Any]] = (),
) -> Select[*tuple[Any, ...]]:
    """The records that have the pattern's words, by pool id. A LIMIT on it spares the later blocks."""
    number = _blocks_after(after)
    each = select(number, _query(pattern, number).label("query")).where(number.is_not(None))
    blocks = each.offset(0).subquery()
    rest = unindexed(_block_of(record.c.id) == blocks.c.number, record.c.id > after, *conditions)
    in_block = (
        select(*columns or [record.c.id])
        .where(record.c.words.op("@@")(blocks.c.query), rest)
        .order_by(record.c.id + 0)
        .correlate(blocks)
        .lateral()
    )
    return select(*in_block.c).select_from(blocks).join(in_block, true())


def has_words(record: FromClause, pattern: Pattern) -> Condition:
    return record.c.words.bool_op("@@")(_query(pattern, _block_of(record.c.id)))


def unindexed(*conditions: Condition) -> Condition:
    """Leaves the planner no other index to prefer, whatever it guesses. So does ordering by `id + 0`."""
    return and_(*conditions).is_(true())


def is_in(column: ColumnElement[Any], chosen: Select[Any] | CompoundSelect[Any]) -> Condition:
    """As IN, but always by a look-up for each value."""
    return column == any_(func.array(chosen.scalar_subquery()))


def id_literal(number: int) -> ColumnElement[int]:
    return literal(max(0, min(number, MAX_POOL_ID)), BigInteger)


def _blocks_after(record_id: ColumnElement[int]) -> ColumnElement[int]:
    """Those that have records, and then null. A restore leaves millions of empty ones."""
    first = select(_block_of(func.min(_later.c.id)).label("number"))
    walk = first.where(_later.c.id > record_id).cte(recursive=True, nesting=True)
    following = first.where(_later.c.id >= (walk.c.number + 1) * 2**BLOCK_BITS).correlate(walk)
    return walk.union_all(select(following.scalar_subquery()).where(walk.c.number.is_not(None))).c.number


def _block_of(record_id: ColumnElement[int]) -> ColumnElement[int]:
    return record_id.op(">>", return_type=BigInteger)(_BITS)


def _query(pattern: Pattern, block: ColumnElement[int]) -> ColumnElement[Any]:
    return cast(func.replace(pattern, BLOCK, cast(block, Text) + "_"), TSQUERY)
