from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Enum,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from datapool.accounts.models import Channel, Supplier
from datapool.database import Base, Code, now
from datapool.formats.delivery import ProvisionType
from datapool.formats.parameters import Parameters
from datapool.master.positions import positions
from datapool.phrases import Phrase, mark, say
from datapool.provisions.summary import Summary
from datapool.validators.framework import Severity


class State(StrEnum):
    queued = "queued"
    processing = "processing"
    waiting = "waiting"
    staged = "staged"
    approved = "approved"
    published = "published"
    rejected = "rejected"
    failed = "failed"


UNDECIDED = (State.waiting, State.staged)
HOLDS_LANE = (State.processing, *UNDECIDED, State.approved)
ENDED = (State.published, State.rejected, State.failed)
SUBJECTS = ("statistics", "reviews")
# The progress of one whose run an outage has ended.
STALLED = {"step": mark("Waiting for one of the pool's servers or its disk"), "done": 0, "total": 0}


class Provision(Base):
    __tablename__ = "provisions"
    __table_args__ = (
        Index(
            "one_provision_holds_the_lane",
            "supplier_id",
            unique=True,
            postgresql_where=text("state IN ('processing', 'waiting', 'staged', 'approved')"),
        ),
        UniqueConstraint("supplier_id", "idempotency_key"),
        Index(None, "supplier_id", "id"),
        Index(None, "state"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))
    channel_id: Mapped[int] = mapped_column(ForeignKey("channels.id"))
    state: Mapped[State] = mapped_column(Enum(State, native_enum=False, length=16), default=State.queued)
    state_since: Mapped[datetime] = mapped_column(default=now)
    # The uploader's choice if there was one, else the file's own once it has been opened.
    type: Mapped[ProvisionType | None] = mapped_column(Text)
    format: Mapped[str | None]

    file_name: Mapped[str | None]
    file_key: Mapped[str | None]
    file_size: Mapped[int | None] = mapped_column(BigInteger)
    # By which the sender can repeat its upload without doubling it.
    idempotency_key: Mapped[str | None]
    # The uploader's choice alone, which a repeat must make too.
    chosen_type: Mapped[ProvisionType | None] = mapped_column(Text)
    # Set in place of a file: the provision that this one reverses.
    restores_id: Mapped[int | None] = mapped_column(ForeignKey("provisions.id"))
    # Set in place of a file: it works out the attributes anew, and takes the values of these away.
    cleared_attributes: Mapped[list[str] | None]
    uploaded_by: Mapped[str]
    uploader_email: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", use_alter=True))
    # Runs that were started since the provision last rested, but for those that an outage ended.
    attempts: Mapped[int] = mapped_column(default=0)
    # While processing: `step`, and `done` of `total` records.
    progress: Mapped[dict[str, Any] | None]
    # The file's over the channel's.
    stored_parameters: Mapped[dict[str, Any]] = mapped_column("parameters", default=dict)
    # Those that people gave, by question.
    answers: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The last staged run that the command line showed, and so the one that it means to approve.
    run_shown: Mapped[int | None]
    # Approved without a person.
    automatic: Mapped[bool] = mapped_column(default=False)
    reminded: Mapped[bool] = mapped_column(default=False)
    publish_at: Mapped[datetime | None]
    # Why it was rejected or failed.
    reason: Mapped[str | None]
    # Rejected without a reviewer's judgement: withdrawn, lapsed or superseded.
    dropped: Mapped[bool] = mapped_column(default=False)

    file_pruned_at: Mapped[datetime | None]
    # Since then its findings and changes are not shown, and it cannot be restored.
    pruned_at: Mapped[datetime | None]
    # Their rows are still being deleted.
    pruning: Mapped[bool] = mapped_column(default=False, server_default="false")

    supplier: Mapped[Supplier] = relationship(lazy="joined", innerjoin=True)
    channel: Mapped[Channel] = relationship(lazy="joined", innerjoin=True)
    run: Mapped[Run | None] = relationship(foreign_keys=[run_id], lazy="joined", viewonly=True)

    @property
    def is_recalculation(self) -> bool:
        return self.cleared_attributes is not None

    @property
    def is_stalled(self) -> bool:
        return self.state == State.processing and self.progress == STALLED

    @property
    def what_is_pruned(self) -> Phrase | None:
        """A failed provision loses nothing that its report shows."""
        if not self.pruned_at or self.state == State.failed:
            return None
        return say(
            "The messages and changes of provision {id} are no longer kept, only its counts.", id=self.id
        )

    @property
    def in_log(self) -> dict[str, object]:
        return {"provision": self.id, "supplier": self.supplier.code}

    @property
    def title(self) -> str:
        return str(self.name)

    @property
    def name(self) -> Phrase:
        if self.file_name:
            return say("{file}", file=self.file_name)
        if self.is_recalculation:
            return say("Changed attributes")
        return say("Restore of provision {id}", id=self.restores_id)

    @property
    def language(self) -> str:
        """Of its report. Until the file is opened, only the channel can say."""
        return self.parameters.report_language or self.channel.parameters.get("report_language") or "en"

    @property
    def parameters(self) -> Parameters:
        return msgspec.convert(self.stored_parameters, Parameters)

    @property
    def summary(self) -> Summary:
        return self.run.summary if self.run else Summary()


class Run(Base):
    """One staging of a provision. Versions, findings and ticks belong to a run."""

    __tablename__ = "runs"
    __table_args__ = (UniqueConstraint("provision_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    provision_id: Mapped[int] = mapped_column(ForeignKey("provisions.id"))
    number: Mapped[int]
    started_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    result: Mapped[dict[str, Any] | None]
    ticks: Mapped[list[Tick]] = relationship(lazy="selectin", cascade="all, delete-orphan")

    @cached_property
    def summary(self) -> Summary:
        return msgspec.convert(self.result or {}, Summary, str_keys=True)

    def tick_for(self, subject: str) -> Tick | None:
        return next((tick for tick in self.ticks if tick.subject == subject), None)


class Tick(Base):
    __tablename__ = "ticks"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    by: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class Publication(Base):
    """Numbered and timed in commit order."""

    __tablename__ = "publications"
    __table_args__ = (Index(None, "supplier_id", "id"),)

    id: Mapped[int] = mapped_column(ForeignKey(positions.c.id), primary_key=True)
    provision_id: Mapped[int] = mapped_column(ForeignKey("provisions.id"), unique=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), unique=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))
    published_at: Mapped[datetime]
    # Whether it changed anything public and, if not, which restricted fields it did change.
    public: Mapped[bool] = mapped_column(server_default="true")
    changed_fields: Mapped[list[str] | None]
    # Whether any of its versions named a stored picture or document.
    has_files: Mapped[bool] = mapped_column(server_default="false")


class RememberedChoice(Base):
    __tablename__ = "remembered_choices"

    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"), primary_key=True)
    check: Mapped[str] = mapped_column(primary_key=True)
    choice: Mapped[str]
    mapping: Mapped[dict[str, Any]]
    by: Mapped[str]
    at: Mapped[datetime]


class CheckSeverity(Base):
    """Where the operator has raised or lowered one."""

    __tablename__ = "check_severities"

    check: Mapped[str] = mapped_column(primary_key=True)
    severity: Mapped[Severity] = mapped_column(Text)


class Mail(Base):
    """Recorded in the transaction that causes it, and written and sent afterwards."""

    __tablename__ = "mails"
    __table_args__ = (Index(None, "due_at", postgresql_where=text("due_at IS NOT NULL")),)

    id: Mapped[int] = mapped_column(primary_key=True)
    # Null in an invitation or a password reset.
    provision_id: Mapped[int | None] = mapped_column(ForeignKey("provisions.id"))
    # Its link is filled in on the way out, so the stored text never holds it.
    password_link_id: Mapped[int | None] = mapped_column(ForeignKey("password_links.id", ondelete="SET NULL"))
    event: Mapped[str]
    recipients: Mapped[list[str]]
    created_at: Mapped[datetime] = mapped_column(default=now)
    # Null once it is sent, is in the mailbox, or has been given up.
    due_at: Mapped[datetime | None] = mapped_column(default=now)
    attempts: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]
    error: Mapped[str | None]
    subject: Mapped[str | None]
    text: Mapped[str | None]
    html: Mapped[str | None]


findings = Table(
    "findings",
    Base.metadata,
    Column("run_id", Integer, nullable=False),
    Column("check", Code, nullable=False),
    Column("severity", Code, nullable=False),
    # A phrase, as JSON.
    Column("message", Text, nullable=False),
    Column("key", Code),
    Column("field", Text),
    Column("value", Text),
    Column("line", BigInteger),
    # One of the supplier's recent published reports had it too.
    Column("known", Boolean, nullable=False),
    Index(None, "run_id", "check", "known", "line"),
    Index("findings_run_id_key_index", "run_id", text("""coalesce(key, ''::text)""")),
)
