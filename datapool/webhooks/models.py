from datetime import datetime
from typing import Literal, cast

from sqlalchemy import BigInteger, CheckConstraint, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from datapool.accounts.models import Consumer, Supplier
from datapool.consumers.changes import ChangeFilter
from datapool.database import Base, now
from datapool.outbound.models import Owned
from datapool.outbound.urls import parse_url
from datapool.records.model import Kind

WebhookState = Literal["active", "failing", "suspended"]


class Webhook(Owned, Base):
    __tablename__ = "webhooks"
    __table_args__ = (CheckConstraint("num_nonnulls(supplier_id, consumer_id) <= 1", name="owner"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    url: Mapped[str]
    sealed_secret: Mapped[str]
    batch_size: Mapped[int]
    suppliers: Mapped[list[str]]
    kinds: Mapped[list[str]]
    fields: Mapped[list[str]]

    # The receiver has taken all before it.
    cursor: Mapped[str]
    # The feed's last position when the cursor was last at its end.
    caught_up_to: Mapped[int] = mapped_column(default=0)
    # Of the batch that was sent and not yet taken, so that a retry is the same message.
    pending_items: Mapped[int | None]
    pending_since: Mapped[datetime | None]

    # Nothing is sent before it. It is also the webhook's place in the queue.
    due_at: Mapped[datetime] = mapped_column(default=now)
    # In a row, and the last of them.
    failures: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    suspended_at: Mapped[datetime | None]

    supplier: Mapped[Supplier | None] = relationship(lazy="joined")
    consumer: Mapped[Consumer | None] = relationship(lazy="joined")

    @property
    def only(self) -> ChangeFilter:
        return ChangeFilter(self.suppliers, cast(list[Kind], self.kinds), self.fields)

    @property
    def title(self) -> str:
        """Without the path, which may be a secret."""
        return f"Webhook {self.id} to {parse_url(self.url).origin.host}"

    @property
    def state(self) -> WebhookState:
        return "suspended" if self.suspended_at else "failing" if self.failures else "active"


class Attempt(Base):
    """A line of the delivery log."""

    __tablename__ = "webhook_attempts"
    __table_args__ = (Index(None, "webhook_id", "id"),)

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    webhook_id: Mapped[int] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"))
    at: Mapped[datetime]
    message_id: Mapped[str]
    # None in a test.
    items: Mapped[int | None]
    milliseconds: Mapped[int]
    # Null if no answer came.
    status: Mapped[int | None]
    error: Mapped[str | None]
