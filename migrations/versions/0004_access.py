"""Grants, and the one order of publications and changed grants."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _number_positions()
    _note_restricted_changes()
    op.add_column("suppliers", sa.Column("named_only", sa.Boolean(), nullable=False, server_default="false"))
    op.create_table(
        "grants",
        sa.Column("consumer_id", sa.Integer(), sa.ForeignKey("consumers.id"), primary_key=True),
        sa.Column("supplier_id", sa.Integer(), sa.ForeignKey("suppliers.id"), primary_key=True),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("prices", sa.Boolean(), nullable=False),
        sa.Column("extra", sa.Boolean(), nullable=False),
        sa.Column("position", sa.Integer(), sa.ForeignKey("positions.id")),
        sa.Column("changed_at", sa.DateTime(timezone=True)),
        sa.CheckConstraint("named OR NOT (prices OR extra)", name=op.f("grants_named_check")),
    )


def _number_positions() -> None:
    op.create_table(
        "positions",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("horizon", sa.Boolean(), nullable=False, server_default="false"),
    )
    op.create_index("positions_id_index", "positions", ["id"], postgresql_where=sa.text("horizon"))
    op.execute("INSERT INTO positions (id, at) SELECT id, published_at FROM publications")
    op.execute("DROP SEQUENCE publications_id_seq CASCADE")
    op.create_foreign_key("publications_id_fkey", "publications", "positions", ["id"], ["id"])
    op.drop_index("publications_supplier_id_index")
    op.create_index("publications_supplier_id_id_index", "publications", ["supplier_id", "id"])


def _note_restricted_changes() -> None:
    op.add_column("records", sa.Column("prices_run_id", sa.Integer()))
    op.add_column("records", sa.Column("extra_run_id", sa.Integer()))
    op.execute("""
        UPDATE records r SET prices_run_id = last.prices, extra_run_id = last.extra
        FROM (
            SELECT record_id,
                max(run_id) FILTER (WHERE 'restricted_prices' = ANY(changed_fields)) AS prices,
                max(run_id) FILTER (WHERE 'extra' = ANY(changed_fields)) AS extra
            FROM versions JOIN publications USING (run_id)
            WHERE NOT public
            GROUP BY record_id
        ) last
        WHERE r.id = last.record_id
    """)
    op.add_column("publications", sa.Column("public", sa.Boolean(), nullable=False, server_default="true"))
    op.add_column("publications", sa.Column("changed_fields", sa.ARRAY(sa.Text())))
    op.execute("""
        UPDATE publications p
        SET public = false,
            changed_fields = array(
                SELECT DISTINCT unnest(changed_fields) FROM versions WHERE run_id = p.run_id
            )
        WHERE NOT EXISTS (SELECT FROM versions WHERE run_id = p.run_id AND public)
    """)
