"""Own attributes, and finding traces."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("provisions", sa.Column("cleared_attributes", sa.ARRAY(sa.Text())))
    op.create_table(
        "attributes",
        sa.Column("supplier_id", sa.Integer(), sa.ForeignKey("suppliers.id"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("caption", sa.Text(), nullable=False),
        sa.Column("per_language", sa.Boolean(), nullable=False),
        sa.Column("rule", sa.Text()),
    )
    op.create_index("traces_run_id_key_index", "traces", ["run_id", "key"], postgresql_where="refused")
    op.create_index("traces_record_index", "traces", [sa.text("coalesce(product_id, article_id)")])
