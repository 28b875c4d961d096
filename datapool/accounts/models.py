from datetime import datetime
from typing import Any

from sqlalchemy import CheckConstraint, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from datapool.database import Base, now

DEFAULT_CHANNEL = "default"


class Supplier(Base):
    __tablename__ = "suppliers"

    id: Mapped[int] = mapped_column(primary_key=True)
    code: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    contacts: Mapped[list[str]] = mapped_column(default=list)
    # The statistics and the reviews must be ticked by different people.
    two_people: Mapped[bool] = mapped_column(default=False)
    # A newer complete provision rejects the unapproved ones before it.
    supersede: Mapped[bool] = mapped_column(default=False)
    # Provisions that ask for it may be published without a person's approval.
    automatic_publishing: Mapped[bool] = mapped_column(default=False)
    # Only the consumers that it names see its records.
    named_only: Mapped[bool] = mapped_column(default=False, server_default="false")
    # When it is asked a question.
    thresholds: Mapped[dict[str, Any]] = mapped_column(default=dict)
    suspended_at: Mapped[datetime | None]
    glns: Mapped[list[Gln]] = relationship(cascade="all, delete-orphan")


class Gln(Base):
    __tablename__ = "glns"

    gln: Mapped[str] = mapped_column(primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))


class Channel(Base):
    __tablename__ = "channels"
    __table_args__ = (UniqueConstraint("supplier_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))
    name: Mapped[str]
    # For files that bring none of their own.
    parameters: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The upload that a custom channel's plan is tried on.
    sample_key: Mapped[str | None]
    sample_name: Mapped[str | None]
    # Its row stays, since its provisions do.
    deleted_at: Mapped[datetime | None]


class Consumer(Base):
    __tablename__ = "consumers"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)


class User(Base):
    __tablename__ = "users"
    __table_args__ = (
        CheckConstraint(
            "(supplier_id IS NOT NULL) = (role IN ('uploader', 'reviewer', 'administrator'))", name="supplier"
        ),
        CheckConstraint("(consumer_id IS NOT NULL) = (role = 'consumer')", name="consumer"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("suppliers.id"))
    consumer_id: Mapped[int | None] = mapped_column(ForeignKey("consumers.id"))
    # Null until an invited person has chosen one.
    password_hash: Mapped[str | None]
    # Names the user in session cookies. A new password gets a new key, which ends every session.
    session_key: Mapped[str] = mapped_column(unique=True)
    # The marks of the sessions under this key that were signed out of.
    ended_sessions: Mapped[list[str]] = mapped_column(default=list)
    password_links: Mapped[list[PasswordLink]] = relationship(cascade="all, delete-orphan")


class PasswordLink(Base):
    """An invitation or a reset. The link is the seed signed with the secret key, and is stored nowhere."""

    __tablename__ = "password_links"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    seed: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]


class Token(Base):
    __tablename__ = "tokens"
    __table_args__ = (CheckConstraint("num_nonnulls(supplier_id, consumer_id, user_id) = 1", name="owner"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[bytes] = mapped_column(unique=True)
    # The first characters, by which people tell their tokens apart.
    label: Mapped[str]
    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("suppliers.id"))
    consumer_id: Mapped[int | None] = mapped_column(ForeignKey("consumers.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    # What it is for.
    note: Mapped[str] = mapped_column(default="")
    created_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class SshKey(Base):
    __tablename__ = "ssh_keys"
    __table_args__ = (UniqueConstraint("supplier_id", "fingerprint"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))
    kind: Mapped[str]
    # As `ssh-keygen -l` prints it.
    fingerprint: Mapped[str]
    note: Mapped[str]
    created_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class AuditEvent(Base):
    __tablename__ = "audit_log"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    actor: Mapped[str]
    action: Mapped[str]
    detail: Mapped[str] = mapped_column(default="")
    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("suppliers.id"))
    provision_id: Mapped[int | None] = mapped_column(index=True)
