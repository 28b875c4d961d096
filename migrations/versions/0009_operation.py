"""Retention, durations, and the mark of a restore."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "durations",
        sa.Column("step", sa.Text(), primary_key=True),
        sa.Column("bound", sa.Double(), primary_key=True),
        sa.Column("times", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
    )
    op.create_table(
        "prunings",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("due_at", moment, nullable=False),
        sa.Column("finished_at", moment),
    )
    op.create_table(
        "released_files",
        sa.Column("id", sa.BigInteger(), primary_key=True),
        sa.Column("sha256", sa.Text(collation="C"), nullable=False),
    )
    op.add_column("provisions", sa.Column("file_pruned_at", moment))
    op.add_column("provisions", sa.Column("pruned_at", moment))
    op.add_column("provisions", sa.Column("pruning", sa.Boolean(), nullable=False, server_default="false"))
    op.add_column("positions", sa.Column("restored", sa.Boolean(), nullable=False, server_default="false"))
    op.create_index("positions_at_index", "positions", ["at"], postgresql_where="restored")
    _tie_mappings_to_their_traces()
    _name_every_stored_file()


def _tie_mappings_to_their_traces() -> None:
    op.add_column("channel_mappings", sa.Column("run_id", sa.Integer()))
    op.execute("""
        UPDATE channel_mappings m SET run_id = last.run_id
        FROM (
            SELECT channel_id, key, max(t.run_id) AS run_id
            FROM traces t JOIN provisions p ON p.run_id = t.run_id
            WHERE p.state = 'published' AND NOT t.refused
            GROUP BY channel_id, key
        ) last
        WHERE (m.channel_id, m.key) = (last.channel_id, last.key)
    """)


def _name_every_stored_file() -> None:
    op.add_column(
        "publications", sa.Column("has_files", sa.Boolean(), nullable=False, server_default="false")
    )
    op.execute("UPDATE publications SET has_files = true WHERE run_id IN (SELECT run_id FROM stored_files)")
    # Of a product's files whose names differ only in case, one had a row.
    op.execute("""
        INSERT INTO stored_files (run_id, record_id, name, supplier_id, sha256, type, size)
        SELECT DISTINCT run_id, record_id, 'SHA-256 ' || file.sha256, supplier_id, file.*
        FROM (
            SELECT run_id, record_id, supplier_id, array_agg(sha256) AS named
            FROM stored_files GROUP BY run_id, record_id, supplier_id
        ) known
        JOIN versions USING (run_id, record_id),
            json_array_elements(document::json -> 'media') AS media,
            LATERAL (
                SELECT media #>> '{stored,sha256}', media #>> '{stored,type}',
                    (media #>> '{stored,size}')::bigint
            ) AS file (sha256, type, size)
        WHERE file.sha256 <> ALL(named)
    """)
    op.create_index("stored_files_sha256_index", "stored_files", ["sha256"])
