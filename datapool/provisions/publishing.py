"""Publishing: one transaction that moves MASTER's pointers to a run's versions."""

from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from typing import Any

from sqlalchemy import exists, select, text
from sqlalchemy.orm import Session

from datapool.accounts.actors import THE_POOL
from datapool.accounts.models import Channel
from datapool.master.positions import take_position
from datapool.master.search_index import PRODUCTS_RUN, indexed_words
from datapool.master.tables import mappings
from datapool.pool import Pool
from datapool.provisions import earlier
from datapool.provisions.models import Provision, Publication, State
from datapool.provisions.plans import version_in_force
from datapool.provisions.states import move
from datapool.provisions.summary import OUTCOMES

# Above this many changes, MASTER is analysed at once and not whenever autovacuum comes by.
TIDY_AFTER = 5_000
_ROWS_AT_ONCE, _ROWS_UNTIL_SORTING = 100, 450_000

_WORDS = indexed_words(":supplier", ":run", PRODUCTS_RUN)
# The most common change, and one that no word depends on.
_ONLY_PRICES = "v.changed_fields <@ '{prices,restricted_prices,stock}'"
_MOVE_KNOWN_RECORDS = text(f"""
    UPDATE records r
    SET run_id = v.run_id,
        public_run_id = CASE WHEN v.public THEN v.run_id ELSE r.public_run_id END,
        prices_run_id = CASE WHEN NOT v.public AND 'restricted_prices' = ANY(v.changed_fields)
            THEN v.run_id ELSE r.prices_run_id END,
        extra_run_id = CASE WHEN NOT v.public AND 'extra' = ANY(v.changed_fields)
            THEN v.run_id ELSE r.extra_run_id END,
        removed = v.change = 'removed',
        number = v.number, gtin = v.gtin, status_code = v.status_code, product_id = v.product_id,
        brand = v.brand, etim_class = v.etim_class, features = v.features,
        words = CASE WHEN {_ONLY_PRICES} THEN r.words ELSE {_WORDS} END
    FROM versions v
    WHERE v.run_id = :run AND v.previous_run_id IS NOT NULL AND r.id = v.record_id
""")
# Articles that have kept their words, while their product's texts change.
_INDEX_OTHER_ARTICLES = text(f"""
    UPDATE records r SET words = {_WORDS}
    FROM versions v
    WHERE r.product_id = ANY(ARRAY(
            SELECT record_id FROM versions
            WHERE run_id = :run AND change <> 'new' AND kind = 'product'
                AND array_to_string(changed_fields, ' ') LIKE '%texts%'
        ))
        AND (r.run_id <> :run OR {_ONLY_PRICES}) AND (v.run_id, v.record_id) = (r.run_id, r.id)
""")
_NEW_RECORDS = f"""
    COPY (
        SELECT record_id, %(supplier)s::int, %(channel)s::int, run_id, run_id, kind, false,
            number, gtin, status_code, product_id, brand, etim_class, features,
            {indexed_words("%(supplier)s", "%(run)s")}
        FROM versions v
        WHERE run_id = %(run)s AND previous_run_id IS NULL
    ) TO STDOUT (FORMAT binary)
"""
_ADD_NEW_RECORDS = """
    COPY records (
        id, supplier_id, channel_id, run_id, public_run_id, kind, removed,
        number, gtin, status_code, product_id, brand, etim_class, features, words
    ) FROM STDIN (FORMAT binary)
"""
_ADD_MAPPINGS = text("""
    INSERT INTO channel_mappings (
        channel_id, key, digest, article_id, article_run_id, product_id, product_run_id, replay, run_id
    )
    SELECT :channel, key, digest, article_id, article_run_id, product_id, product_run_id, replay, run_id
    FROM traces
    WHERE run_id = :run AND NOT refused
""")
_UPDATE_MAPPINGS = text(f"""
    {_ADD_MAPPINGS.text}
    ON CONFLICT (channel_id, key) DO UPDATE
    SET digest = excluded.digest, replay = excluded.replay, run_id = excluded.run_id,
        article_id = excluded.article_id, article_run_id = excluded.article_run_id,
        product_id = excluded.product_id, product_run_id = excluded.product_run_id
""")
# The known records that *existing item* has given to a key which did not have them.
_REKEYED = text("""
    SELECT array(
        SELECT id FROM traces t, coalesce(article_id, product_id) AS id
        WHERE EXISTS (SELECT FROM channel_mappings WHERE channel_id = :channel)
            AND run_id = :run AND NOT refused
            AND id IS DISTINCT FROM (
                SELECT coalesce(article_id, product_id) FROM channel_mappings
                WHERE channel_id = :channel AND key = t.key
            )
            AND (SELECT true FROM records r WHERE r.id = coalesce(t.article_id, t.product_id))
    )
""")
_DROP_KEYS = text("""
    DELETE FROM channel_mappings
    WHERE channel_id = :channel AND coalesce(article_id, product_id) = ANY(CAST(:ids AS bigint[]))
""")
# A deleted channel's records go to the next channel that delivers them.
_ADOPT = text("""
    UPDATE records r SET channel_id = :channel
    FROM traces t, unnest(ARRAY[t.article_id, t.product_id]) AS delivered
    WHERE t.run_id = :run AND NOT t.refused AND r.id = delivered AND r.channel_id = ANY(:deleted)
""")
_WHAT_CHANGES = text("""
    SELECT :run AS run_id, public, CASE WHEN NOT public THEN array(
        SELECT DISTINCT unnest(changed_fields) FROM versions WHERE run_id = :run
    ) END AS changed_fields, EXISTS (SELECT FROM stored_files WHERE run_id = :run) AS has_files
    FROM (SELECT EXISTS (SELECT FROM versions WHERE run_id = :run AND public)) AS found (public)
""")
# The next delivery is then read and not skipped, so that its trace shows that the refusal is over.
_FORGET_REFUSED = text("""
    UPDATE channel_mappings m SET digest = NULL
    FROM traces t
    WHERE t.run_id = :run AND t.refused AND (m.channel_id, m.key) = (:channel, t.key)
""")
_SORT_WORDS_IN = "SELECT gin_clean_pending_list('records_words_index')"
_ANALYSE = text("""
    ANALYZE records (id, supplier_id, channel_id, kind, removed, number, gtin, status_code, product_id),
        channel_mappings (channel_id, key, article_id, product_id)
""")


def publish(pool: Pool, session: Session, provision: Provision) -> None:
    changes = provision.summary.changes
    # This comes first: its row lock makes a last-second rejection wait, and then fail.
    move(session, THE_POOL, provision, State.published)
    names = {"run": provision.run_id, "supplier": provision.supplier_id, "channel": provision.channel_id}
    _drop_old_keys(session, provision)
    # Looking for conflicts takes a first load a second search of the index for each key.
    has_mappings = session.scalar(select(exists().where(mappings.c.channel_id == provision.channel_id)))
    link = _UPDATE_MAPPINGS if has_mappings else _ADD_MAPPINGS
    # A supplier's first publication has no known records, and looking for them reads all its versions.
    has_master = earlier.last_published_run(session, provision.supplier_id)
    for statement in (_MOVE_KNOWN_RECORDS, _INDEX_OTHER_ARTICLES, link) if has_master else (link,):
        session.execute(statement, names)
    if any(provision.summary.outcomes(kind)["new"] for kind in OUTCOMES):
        _add_new_records(pool, session, names)
    if provision.summary.refused:
        session.execute(_FORGET_REFUSED, names)
    deleted = (
        select(Channel.id).filter_by(supplier_id=provision.supplier_id).where(Channel.deleted_at.is_not(None))
    )
    if deleted_ids := session.scalars(deleted).all():
        session.execute(_ADOPT, names | {"deleted": deleted_ids})
    publication = Publication(**session.execute(_WHAT_CHANGES, names).mappings().one())
    publication.provision_id, publication.supplier_id = provision.id, provision.supplier_id
    publication.id, publication.published_at = take_position(session)
    session.add(publication)
    session.commit()
    session.execute(text(_SORT_WORDS_IN))
    if changes > TIDY_AFTER:
        session.execute(_ANALYSE)


def _add_new_records(pool: Pool, session: Session, names: dict[str, Any]) -> None:
    """A statement has one core. This way another works out the rows, while the transaction indexes them."""
    own: Any = session.connection().connection.driver_connection
    with (
        ThreadPoolExecutor(1) as thread,
        pool.connect() as other,
        other.cursor().copy(_NEW_RECORDS, names) as source,
        own.cursor().copy(_ADD_NEW_RECORDS) as target,
    ):
        for count, rows in enumerate(batched(source, _ROWS_AT_ONCE, strict=False), 1):
            target.write(b"".join(rows))
            if count * _ROWS_AT_ONCE % _ROWS_UNTIL_SORTING == 0:
                # Without this, or if it fails, the list fills up and the transaction sorts it in itself.
                thread.submit(_sort_words_in, pool)


def _sort_words_in(pool: Pool) -> None:
    with pool.connect() as connection:
        connection.execute(_SORT_WORDS_IN)


def _drop_old_keys(session: Session, provision: Provision) -> None:
    """On a custom channel, a record that has got a new key must not go back to its old one."""
    version = version_in_force(session, provision.channel_id)
    names = {"run": provision.run_id, "channel": provision.channel_id}
    if version and version.transfer_plan.layout and (ids := session.scalar(_REKEYED, names)):
        session.execute(_DROP_KEYS, names | {"ids": ids})
