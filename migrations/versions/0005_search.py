"""What records are searched and filtered by, and fault reports."""

import sqlalchemy as sa
from alembic import op

from datapool.master.search_index import PRODUCTS_RUN, indexed_words
from datapool.records import documents
from datapool.records.facets import facet_values
from datapool.records.words import search_words

revision = "0005"
down_revision = "0004"

BATCH = 2000


def upgrade() -> None:
    for table in ("versions", "records"):
        for name in ("brand", "etim_class", "features"):
            op.add_column(table, sa.Column(name, sa.Text()))
    _fill_versions()
    _fill_records()
    op.create_index("records_id_index", "records", ["id"], postgresql_where=sa.text("product_id > id"))
    op.create_index("records_removed_index", "records", ["id"], postgresql_where=sa.text("removed"))
    _create_faults()


def _create_faults() -> None:
    op.create_table(
        "faults",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("supplier_id", sa.Integer(), sa.ForeignKey("suppliers.id"), nullable=False),
        sa.Column("consumer_id", sa.Integer(), sa.ForeignKey("consumers.id"), nullable=False),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("number", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("email", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("resolved_at", sa.DateTime(timezone=True)),
        sa.Column("answer", sa.Text()),
    )
    op.create_index("faults_record_id_index", "faults", ["record_id"])
    for owner in ("supplier_id", "consumer_id"):
        op.create_index(f"faults_{owner}_id_index", "faults", [owner, "id"])


def _fill_versions() -> None:
    """Those that MASTER points at, and those that it may yet."""
    wanted = sa.text("""
        SELECT run_id, record_id, document FROM versions v
        WHERE run_id NOT IN (SELECT run_id FROM publications)
            OR EXISTS (SELECT FROM records r WHERE (r.id, r.run_id) = (v.record_id, v.run_id))
    """)
    update = sa.text("""
        UPDATE versions v
        SET words = new.words, brand = new.brand, etim_class = new.etim_class, features = new.features
        FROM unnest(
            CAST(:runs AS int[]), CAST(:ids AS bigint[]), CAST(:words AS text[]),
            CAST(:brands AS text[]), CAST(:classes AS text[]), CAST(:features AS text[])
        ) new (run_id, record_id, words, brand, etim_class, features)
        WHERE (v.run_id, v.record_id) = (new.run_id, new.record_id)
    """)
    connection = op.get_bind()
    with connection.execute(wanted, execution_options={"yield_per": BATCH}) as result:
        for rows in result.partitions(BATCH):
            decoded = [
                (run, record_id, documents.decode(document, None)) for run, record_id, document in rows
            ]
            filled = [(*key, search_words(record), *facet_values(record)) for *key, record in decoded]
            names = ("runs", "ids", "words", "brands", "classes", "features")
            connection.execute(update, dict(zip(names, map(list, zip(*filled, strict=True)), strict=True)))


def _fill_records() -> None:
    op.drop_index("records_words_index")
    update = f"""
        UPDATE records r
        SET words = {indexed_words("r.supplier_id", PRODUCTS_RUN)},
            brand = v.brand, etim_class = v.etim_class, features = v.features
        FROM versions v
        WHERE (v.run_id, v.record_id) = (r.run_id, r.id)
    """
    op.execute(update)
    op.create_index(
        "records_words_index",
        "records",
        ["words"],
        postgresql_using="gin",
        postgresql_with={"gin_pending_list_limit": 262_144},
    )
