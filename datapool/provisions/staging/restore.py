"""Stage the reverse of a published run.

A record that has changed since is left alone, so restoring never undoes a later provision unnoticed.
"""

from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace
from psycopg import Connection

from datapool.master import stored
from datapool.master.stored import Stored
from datapool.parallel import in_order
from datapool.phrases import mark, say
from datapool.provisions.staging.job import Job, id_batches
from datapool.provisions.staging.numbers import kept_numbers
from datapool.provisions.staging.removal import retire, still_sold
from datapool.provisions.staging.writer import Writer
from datapool.provisions.summary import Summary
from datapool.records.model import REGULAR, Kind, kind_of
from datapool.validators.master import CHANGED_SINCE


class _Links(msgspec.Struct):
    """How the articles fared. A product neither expires under an article, nor returns without one."""

    restored_articles: set[int] = set()
    sold_products: set[int | None] = set()
    # Of the articles that stay as they are.
    forgone_products: set[int | None] = set()


def stage_reverse(job: Job, reversed_run_id: int) -> Summary:
    summary, links, cores = Summary(), _Links(), job.pool.settings.cores
    articles, products = (
        _changed_by(job.connection, reversed_run_id, kind) for kind in ("article", "product")
    )
    done, total = 0, len(articles) + len(products)

    batches = id_batches(articles)
    work = partial(_reverse_articles, job, reversed_run_id, _without_number(job, reversed_run_id))
    for (part, more), batch in zip(in_order(work, batches, cores), batches, strict=True):
        summary.add(part)
        links.restored_articles |= more.restored_articles
        links.sold_products |= more.sold_products
        links.forgone_products |= more.forgone_products
        job.progress(mark("Reversing changes"), done := done + len(batch), total)

    batches = id_batches({*products, *filter(None, links.sold_products)})
    for part in in_order(partial(_reverse_products, job, reversed_run_id, links), batches, cores):
        summary.add(part)
    return summary


def _without_number(job: Job, run_id: int) -> set[int]:
    """The articles whose earlier number another one has now, and keeps."""
    rows = job.connection.execute(
        """
        SELECT holder.id, made.record_id
        FROM versions made, LATERAL (
            SELECT number FROM versions
            WHERE (run_id, record_id) = (made.previous_run_id, made.record_id) AND change <> 'removed' LIMIT 1
        ) before, LATERAL (
            SELECT id FROM records
            WHERE number = before.number AND supplier_id + 0 = %s AND kind = 'article' AND NOT removed LIMIT 1
        ) holder
        WHERE made.run_id = %s AND made.kind = 'article' AND holder.id <> made.record_id
        """,
        [job.supplier_id, run_id],
    )
    takers: dict[int, int] = dict(rows.fetchall())
    restorable: set[int] = set()
    for ids in id_batches(takers):
        current, history = stored.by_id(job.connection, ids), _history(job.connection, run_id, ids)
        restorable.update(one for one, (after, _) in history.items() if _same(current[one], after))
    return {takers[holder] for holder in kept_numbers(takers, restorable)}


def _reverse_articles(
    job: Job, run_id: int, without_number: set[int], ids: list[int], _: object
) -> tuple[Summary, _Links]:
    writer, links = Writer(job), _Links()
    current, history = stored.by_id(job.connection, ids), _history(job.connection, run_id, ids)
    for now in current.values():
        after, before = history[now.id]
        sold = before.record if before and before.live else None
        if not _same(now, after) or now.id in without_number:
            _refuse(writer, now)
            links.forgone_products.add(sold and sold.product_id)
            continue
        links.restored_articles.add(now.id)
        links.sold_products.add(sold and sold.product_id)
        if before:
            writer.put(now.id, now, before.record, removed=before.removed)
        else:
            retire(writer, now)
    return writer.finish(), links


def _reverse_products(job: Job, run_id: int, links: _Links, ids: list[int], _: object) -> Summary:
    writer = Writer(job)
    history = _history(job.connection, run_id, ids)
    sold = links.sold_products.intersection(ids) | still_sold(job.connection, ids, links.restored_articles)
    # One that is expired under a live article was expired by the supplier's word.
    revived = links.sold_products.intersection(ids) - still_sold(job.connection, ids, ())
    for now in stored.by_id(job.connection, ids).values():
        after, before = history.get(now.id, (None, None))
        if before and before.live:
            fits = now.live or now.id in sold or now.id not in links.forgone_products
        else:
            fits = not (now.live and now.id in sold)
        if after and _same(now, after) and fits:
            if before:
                writer.put(now.id, now, before.record, before.identity)
            else:
                retire(writer, now)
        elif not now.live and now.id in revived and now.run_id >= run_id:
            writer.put(now.id, now, replace(now.record, status_code=REGULAR), now.identity)
        elif after:
            _refuse(writer, now)
    return writer.finish()


def _same(now: Stored[Any], after: Stored[Any]) -> bool:
    return (now.removed, now.record) == (after.removed, after.record)


def _refuse(writer: Writer, now: Stored[Any]) -> None:
    kind = kind_of(now.record)
    writer.summary.count([kind], "refused")
    message = say("A later provision changed this record, or relies on it, so it stays as it is.")
    writer.report([CHANGED_SINCE.finding(message, now.record.number)])


def _changed_by(connection: Connection[Any], run_id: int, kind: Kind) -> list[int]:
    rows = connection.execute(
        "SELECT record_id FROM versions WHERE run_id = %s AND kind = %s", [run_id, kind]
    )
    return [record_id for (record_id,) in rows.fetchall()]


def _history(
    connection: Connection[Any], run_id: int, ids: list[int]
) -> dict[int, tuple[Stored[Any], Stored[Any] | None]]:
    """Each record as the run left it, and as the run found it."""
    rows = connection.execute(
        """
        SELECT v.record_id, v.run_id, v.change = 'removed', v.identity, v.document, v.restricted
        FROM versions made
        JOIN versions v ON v.record_id = made.record_id AND v.run_id IN (made.run_id, made.previous_run_id)
        WHERE made.run_id = %s AND made.record_id = ANY(%s::bigint[])
        """,
        [run_id, ids],
    )
    versions = [stored.from_row(row) for row in rows.fetchall()]
    before = {one.id: one for one in versions if one.run_id != run_id}
    return {one.id: (one, before.get(one.id)) for one in versions if one.run_id == run_id}
