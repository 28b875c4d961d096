"""Searching the catalogue: exact identifiers first, and one result for each GTIN."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import Published, records_by_id
from datapool.consumers.criteria import Criteria
from datapool.consumers.facets import Facets, count_facets
from datapool.consumers.hits import Hit, Hits
from datapool.consumers.makers import Company, companies, leading
from datapool.pool import Pool
from datapool.reference import Reference

MAX_COUNTED = 500
STRIDE = 200
# `e` marks a place among the exact identifiers.
CURSOR_PATTERN = r"^e?[0-9]{1,18}$"


class Place(NamedTuple):
    """A result stands where its group's first hit does."""

    by_words: bool
    hit_id: int

    @classmethod
    def parse(cls, cursor: str) -> Place:
        return cls(not cursor.startswith("e"), int(cursor.removeprefix("e")))

    def __str__(self) -> str:
        return f"{'' if self.by_words else 'e'}{self.hit_id}"


class Results(NamedTuple):
    items: list[Published]
    next_cursor: str | None
    total: int
    # False if the total and the facets stopped at `MAX_COUNTED` matching records.
    all_counted: bool
    facets: Facets


def search_catalogue(pool: Pool, actor: Actor, criteria: Criteria, cursor: str | None, limit: int) -> Results:
    start = Place.parse(cursor or "e0")
    with pool.reading() as connection:
        hits = Hits(connection, actor, criteria)
        exact, by_words = hits.exact(MAX_COUNTED), hits.after(0, MAX_COUNTED + 1)
        all_counted = len(by_words) <= MAX_COUNTED and len(exact) < MAX_COUNTED
        del by_words[MAX_COUNTED:]
        counted = _firsts(exact + by_words)
        exact_ids = {one.id for one in exact}
        placed = ((Place(one.id not in exact_ids, one.id), one) for one in counted.values())
        page = list(islice((pair for pair in placed if pair[0] > start), limit + 1))
        if len(page) <= limit and len(by_words) == MAX_COUNTED:
            after = max(by_words[-1].id, start.hit_id if start.by_words else 0)
            later = (one for one in _firsts_after(hits, after) if one.group not in counted)
            page += [(Place(True, one.id), one) for one in islice(later, limit + 1 - len(page))]
        shown = [one for _, one in page[:limit]]
        rivals, suppliers = hits.rivals_of(shown), companies(connection, actor)
    return Results(
        _leading_records(pool, actor, shown, rivals, suppliers),
        str(page[limit - 1][0]) if len(page) > limit else None,
        len(counted),
        all_counted,
        count_facets(exact + by_words, suppliers.values(), Reference(pool.store)),
    )


def _firsts(hits: Iterable[Hit]) -> dict[str | int, Hit]:
    firsts: dict[str | int, Hit] = {}
    for hit in hits:
        firsts.setdefault(hit.group, hit)
    return firsts


def _firsts_after(hits: Hits, after: int) -> Iterator[Hit]:
    """Those that are the first of their group in the whole pool."""
    while some := hits.after(after, STRIDE):
        firsts = {one.id for one in _firsts(hits.in_groups_of(some)).values()}
        yield from (one for one in some if one.id in firsts)
        after = some[-1].id


def _leading_records(
    pool: Pool,
    actor: Actor,
    shown: Sequence[Hit],
    rivals: Iterable[tuple[str, int, int]],
    suppliers: Mapping[str, Company],
) -> list[Published]:
    """The manufacturer's own, else the one that was hit."""
    candidates = {hit.group: {hit.supplier_id: hit.subject_id} for hit in shown}
    for gtin, supplier_id, record_id in rivals:
        candidates[gtin].setdefault(supplier_id, record_id)
    found = records_by_id(pool, actor, [one for some in candidates.values() for one in some.values()])
    groups = ([found[one] for one in some.values() if one in found] for some in candidates.values())
    return [leading(group, suppliers) for group in groups if group]
