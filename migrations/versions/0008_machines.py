"""Which file store is this database's."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "file_store",
        sa.Column("only_row", sa.Boolean(), primary_key=True),
        sa.Column("store_id", sa.Text(), nullable=False),
        sa.CheckConstraint("only_row", name=op.f("file_store_only_row_check")),
    )
