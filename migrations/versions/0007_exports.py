"""Saved selections, what their readers hold, and the log of exports."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "selections",
        sa.Column("id", sa.Integer(), primary_key=True),
        *_company(),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("definition", JSONB(), nullable=False),
        sa.Column("schedule_id", sa.Integer(), sa.ForeignKey("schedules.id", ondelete="SET NULL")),
        sa.Column("changes", sa.Boolean(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True)),
        sa.Column("sent_on", sa.Date()),
        sa.Column("restarts", sa.Integer(), nullable=False),
        sa.UniqueConstraint("schedule_id", name="selections_schedule_id_key"),
    )
    op.create_table(
        "selection_copies",
        sa.Column(
            "selection_id", sa.Integer(), sa.ForeignKey("selections.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("record_id", sa.BigInteger(), primary_key=True),
        sa.Column("number", sa.Text(collation="C")),
        sa.Column("state", sa.Text(), nullable=False),
    )
    op.create_table(
        "exports",
        sa.Column("id", sa.Integer(), primary_key=True),
        *_company(),
        sa.Column("selection_id", sa.Integer(), sa.ForeignKey("selections.id", ondelete="SET NULL")),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("cursor", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("records_left_out", sa.Integer(), nullable=False),
        sa.Column("values_altered", sa.BigInteger(), nullable=False),
    )


def _company() -> list[sa.Column[Any]]:
    return [
        sa.Column("supplier_id", sa.Integer(), sa.ForeignKey("suppliers.id")),
        sa.Column("consumer_id", sa.Integer(), sa.ForeignKey("consumers.id")),
    ]
