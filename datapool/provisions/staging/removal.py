"""What leaves MASTER: articles go to the clean set, and products expire."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace
from psycopg import Connection

from datapool.formats.delivery import Delivery, Piece
from datapool.master import stored
from datapool.parallel import in_order
from datapool.phrases import say
from datapool.provisions.staging.batch import Outcome
from datapool.provisions.staging.hindsight import Hindsight
from datapool.provisions.staging.job import Job, id_batches
from datapool.provisions.staging.owned import count_own_live, numbers_not_among, own_live, with_products
from datapool.provisions.staging.plan_removal import removed_by_plan
from datapool.provisions.staging.products import recognise_products
from datapool.provisions.staging.writer import Writer
from datapool.provisions.summary import Summary
from datapool.records.model import EXPIRED, Kind, Product
from datapool.validators.framework import Finding
from datapool.validators.questions import MASS_REMOVAL, RENUMBERING, is_mass_removal


class Leaving(NamedTuple):
    # Each with its product.
    articles: dict[int, int | None]
    products: set[int]
    # Those of the articles that get status 130, and stay in MASTER.
    expiring: frozenset[int] = frozenset()

    @property
    def ids(self) -> set[int]:
        return self.products.union(self.articles)

    @property
    def removed(self) -> set[int]:
        """Those whose numbers become free."""
        return self.ids - self.expiring


def find_leaving(
    job: Job,
    delivery: Delivery,
    delivered: set[str | None],
    outcome: Outcome,
    described: Collection[int],
    hindsight: Hindsight,
) -> Leaving:
    """What the file deletes and, if it is complete, the channel's records that it lacks."""
    if not job.has_master:
        return Leaving({}, set())
    complete = delivery.type == "complete"
    expiring: frozenset[int] = frozenset()
    left: set[int | None] = {*outcome.deleted_products}
    if delivery.matched:
        articles, expiring = removed_by_plan(job, delivery, "article")
        left.update(removed_by_plan(job, delivery, "product")[0] if delivery.has_own_products else ())
        complete = False
    elif "article" in delivery.kinds:
        articles = _live_articles(job, numbers_not_among(job, delivered) if complete else outcome.deleted)
    else:
        articles = {}
    for article_id in _never_in(job, delivery, articles):
        del articles[article_id]
    for key, article_id in hindsight.earlier_articles.items():
        if job.rules.choice(RENUMBERING, key) == "renumber" or key in outcome.refused:
            articles.pop(article_id, None)
    if "product" not in delivery.kinds:
        return Leaving(articles, set(), expiring)

    if not delivery.has_own_products:
        left |= {*articles.values(), *outcome.moved.values()}
    products = own_live(job, "product", None if complete else [one for one in left if one])
    products.difference_update(described, refused_products(job, delivery, outcome.refused))
    products -= _never_in(job, delivery, products - left)
    if not delivery.has_own_products and ("article" in delivery.kinds or not complete):
        products -= still_sold(job.connection, products, {*articles, *outcome.moved}, bool(delivery.matched))
    return Leaving(articles, products, expiring)


def _never_in(job: Job, delivery: Delivery, ids: Collection[int]) -> set[int]:
    """Those that an export had to leave out."""
    could_hold = delivery.could_hold
    if not could_hold or delivery.type != "complete":
        return set()
    return {one for one, record, product in with_products(job, ids) if not could_hold(record, product)}


def ask_about_removal(
    job: Job, leaving: Leaving, renumbered: set[int], keyless: bool
) -> tuple[Leaving, list[Finding]]:
    """A record without a number could be any of the missing ones. Renumbered ones have their own question."""
    articles, products = leaving.articles.keys() - renumbered, leaving.products - renumbered
    if not (articles or products) or not (
        keyless or _is_mass(job, "article", articles) or _is_mass(job, "product", products)
    ):
        return leaving, []
    # An article's product goes or stays with it, and needs no mention of its own.
    named = articles | products.difference(leaving.articles[article_id] for article_id in articles)
    query = "SELECT id, kind, number FROM records WHERE id = ANY(%s::bigint[]) ORDER BY kind, number"
    findings, staying = [], set()
    for record_id, kind, number in job.connection.execute(query, [list(named)]).fetchall():
        message = say("The product would expire.")
        if kind == "article":
            expires = record_id in leaving.expiring
            message = say("The article would expire.") if expires else say("The article would be removed.")
        findings.append(MASS_REMOVAL.finding(message, number))
        if job.rules.choice(MASS_REMOVAL, number) == "keep":
            staying |= {record_id, leaving.articles.get(record_id)}
    going = {article: product for article, product in leaving.articles.items() if article not in staying}
    return Leaving(going, leaving.products - staying, leaving.expiring), findings


def _is_mass(job: Job, kind: Kind, leaving: Collection[int]) -> bool:
    """Counting stops where the answer is sure, so a small mutation does not scan a large catalogue."""
    thresholds = job.rules.thresholds
    smallest_share = max(1, min(thresholds.removal_share, thresholds.removal_lesser_share))
    live = count_own_live(job, kind, up_to=len(leaving) * 100 // smallest_share + 1)
    return is_mass_removal(len(leaving), live, thresholds)


def _live_articles(job: Job, numbers: Collection[str]) -> dict[int, int | None]:
    """Each with its product."""
    rows = job.connection.execute(
        """
        SELECT id, product_id FROM records
        WHERE number = ANY(%b::text[]) AND supplier_id + 0 = %s AND kind = 'article' AND NOT removed
        """,
        [list(numbers), job.supplier_id],
    )
    return dict(rows.fetchall())


def refused_products(job: Job, delivery: Delivery, keys: set[str | None]) -> set[int]:
    sellers = delivery.sellers_of(keys)
    makers = {one.key: one.manufacturer for one in delivery.pieces if one.key in sellers} if sellers else {}
    own = [(key, None, makers[key]) for key in sellers if key]
    return {
        *_products_of(job, keys).values(),
        *(one.id for one in recognise_products(job, delivery, sellers, own) if one),
    }


def described_behind_refusals(
    job: Job, delivery: Delivery, refused: set[str | None], describer_of: Callable[[int], Piece | None]
) -> dict[int, Piece]:
    """Shared products that a later article would describe only because their first one is refused."""
    products = _products_of(job, refused) if job.has_master and refused else {}
    held: dict[int, Piece] = {}
    for piece in delivery.pieces if products else ():
        describer = None if piece.kind else describer_of(products.get(piece.key, 0))
        if describer and piece.offset < describer.offset:
            held.setdefault(products[piece.key], piece)
    return held


def _products_of(job: Job, keys: set[str | None]) -> dict[str | None, int]:
    """A refused record is not missing, and neither is its product."""
    rows = job.connection.execute(
        """
        SELECT number, product_id FROM records
        WHERE number = ANY(%(keys)s::text[]) AND supplier_id + 0 = %(supplier)s
            AND kind = 'article' AND NOT removed
        UNION
        SELECT key, product_id FROM channel_mappings
        WHERE channel_id = %(channel)s AND key = ANY(%(keys)s::text[]) AND article_id IS NULL
        """,
        {"keys": list(keys), "supplier": job.supplier_id, "channel": job.channel_id},
    )
    return dict(rows.fetchall())


def still_sold(
    connection: Connection[Any],
    products: Collection[int],
    leaving: Collection[int],
    expired_have_left: bool = False,
) -> set[int]:
    """Of these products, those with a live article that is not leaving them."""
    rows = connection.execute(
        """
        SELECT id, product_id FROM records
        WHERE product_id = ANY(%s::bigint[]) AND NOT removed AND NOT (%s AND status_code = %s)
        """,
        [list(products), expired_have_left, EXPIRED],
    )
    return {product_id for article_id, product_id in rows.fetchall() if article_id not in leaving}


def stage_leaving(job: Job, leaving: Leaving) -> Iterator[Summary]:
    def work(ids: list[int], _: object) -> Summary:
        writer = Writer(job)
        for old in stored.by_id(job.connection, ids).values():
            retire(writer, old, old.id in leaving.expiring)
        return writer.finish()

    return in_order(work, id_batches(leaving.ids), job.pool.settings.cores)


def retire(writer: Writer, old: stored.Stored[Any], expires: bool = False) -> None:
    if expires or isinstance(old.record, Product):
        writer.put(old.id, old, replace(old.record, status_code=EXPIRED), old.identity)
    else:
        writer.put(old.id, old, old.record, removed=True)
