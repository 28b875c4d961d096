"""Custom channels and their transfer plans."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("channels", sa.Column("sample_key", sa.Text()))
    op.add_column("channels", sa.Column("sample_name", sa.Text()))
    op.add_column("channels", sa.Column("deleted_at", sa.DateTime(timezone=True)))
    op.create_table(
        "plan_versions",
        sa.Column("channel_id", sa.Integer(), sa.ForeignKey("channels.id"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("saved_by", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
    )
