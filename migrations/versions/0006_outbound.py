"""Schedules, scheduled imports and webhooks."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.Integer(), primary_key=True),
        *_owner(),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=False),
        sa.Column("remote", JSONB(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.Column("outcome", sa.Text()),
        sa.Column("failures", sa.Integer(), nullable=False),
    )
    op.create_index("schedules_due_at_index", "schedules", ["due_at"])
    op.create_table(
        "scheduled_imports",
        sa.Column("channel_id", sa.Integer(), sa.ForeignKey("channels.id"), primary_key=True),
        sa.Column(
            "schedule_id", sa.Integer(), sa.ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("provision_id", sa.Integer(), sa.ForeignKey("provisions.id")),
        sa.Column("digest", sa.Text()),
        sa.UniqueConstraint("schedule_id", name="scheduled_imports_schedule_id_key"),
    )


def _owner() -> list[sa.Column[Any]]:
    return [
        sa.Column("supplier_id", sa.Integer(), sa.ForeignKey("suppliers.id")),
        sa.Column("consumer_id", sa.Integer(), sa.ForeignKey("consumers.id")),
        sa.Column("email", sa.Text(), nullable=False),
    ]
