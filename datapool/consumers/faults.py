"""A consumer tells a supplier what is wrong with a record, and the supplier says when it is dealt with."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, ForeignKey, Index, Select, Text, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from datapool.accounts import attempts
from datapool.accounts.actors import REVIEWING_ROLES, Actor
from datapool.accounts.models import Consumer, Supplier, User
from datapool.consumers import access
from datapool.consumers.catalogue import get_record, supplier_named
from datapool.consumers.matching import id_literal
from datapool.database import Base, now
from datapool.errors import Conflict, Forbidden, NotFound, PoolError, TooOften
from datapool.pool import Pool
from datapool.provisions.notices import send_notice
from datapool.records import values
from datapool.records.model import Kind, kind_of

MAX_TEXT_LENGTH = 2000
FaultState = Literal["open", "resolved"]


class Fault(Base):
    __tablename__ = "faults"
    __table_args__ = (Index(None, "supplier_id", "id"), Index(None, "consumer_id", "id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"))
    consumer_id: Mapped[int] = mapped_column(ForeignKey("consumers.id"))
    record_id: Mapped[int] = mapped_column(BigInteger, index=True)
    kind: Mapped[Kind] = mapped_column(Text)
    # As the record had it then.
    number: Mapped[str | None]
    text: Mapped[str]
    # Null if a company's token sent it.
    email: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    resolved_at: Mapped[datetime | None]
    answer: Mapped[str | None]

    supplier: Mapped[Supplier] = relationship(lazy="joined", innerjoin=True)
    consumer: Mapped[Consumer] = relationship(lazy="joined", innerjoin=True)

    @property
    def state(self) -> FaultState:
        return "resolved" if self.resolved_at else "open"

    @property
    def subject(self) -> str:
        return f"{self.kind} {self.number or self.record_id}"


class FaultPage(NamedTuple):
    items: Sequence[Fault]
    next: int | None


def report_fault(pool: Pool, actor: Actor, record_id: int, text: str) -> Fault:
    if not actor.consumer_id:
        raise Forbidden("Faults are reported by consumers.")
    if not (said := _cleaned(text)):
        raise PoolError("Say what is wrong with the record.")
    published = get_record(pool, actor, record_id)
    for allowance in attempts.fault_reports(actor.consumer_id, published.supplier):
        if not allowance.spend(pool):
            raise TooOften(
                f"Your company has reached its limit of fault reports, {allowance.rate}. Try again later."
            )
    with pool.transaction() as session:
        fault = Fault(
            supplier=session.scalars(select(Supplier).filter_by(code=published.supplier)).one(),
            consumer=session.get_one(Consumer, actor.consumer_id),
            record_id=record_id,
            kind=kind_of(published.record),
            number=published.record.number,
            text=said,
            email=actor.email,
        )
        session.add(fault)
        sender = fault.consumer.name + (f" ({fault.email})" if fault.email else "")
        news = f"{sender} reports a fault on your {fault.subject}:"
        send_notice(
            session,
            _recipients(session, fault.supplier),
            f"A fault was reported on {fault.subject}",
            f"{news}\n\n{_quoted(said)}\n\n{_address(pool, fault)}",
        )
    return fault


def resolve_fault(pool: Pool, actor: Actor, fault_id: int, answer: str) -> Fault:
    if not actor.may_upload:
        raise Forbidden("A fault is resolved by the record's supplier.")
    with pool.transaction() as session:
        chosen = _visible(actor).where(Fault.id == id_literal(fault_id))
        fault = session.scalar(chosen.with_for_update(of=Fault))
        if not fault:
            raise NotFound(f"There is no fault report {fault_id}.")
        if fault.resolved_at:
            raise Conflict("This fault has been resolved already.")
        fault.resolved_at, fault.answer = now(), _cleaned(answer)
        actor.audit(session, "resolved fault", fault.subject, fault.supplier_id)
        colleagues = select(User.email).filter_by(consumer_id=fault.consumer_id)
        if reporter := session.scalar(colleagues.where(User.email == fault.email)):
            news = f"{fault.supplier.name} has resolved the fault that you reported on {fault.subject}."
            text = "\n\n".join(filter(None, [news, _quoted(fault.answer or ""), _address(pool, fault)]))
            send_notice(session, [reporter], f"The fault on {fault.subject} was resolved", text)
    return fault


def find_faults(
    pool: Pool,
    actor: Actor,
    before: int,
    limit: int,
    state: FaultState | None = None,
    supplier: str | None = None,
    record_id: int | None = None,
) -> FaultPage:
    """The newest first."""
    query = _visible(actor).order_by(Fault.id.desc()).limit(limit + 1)
    if before:
        query = query.where(Fault.id < id_literal(before))
    if state:
        query = query.where(Fault.resolved_at.is_(None) == (state == "open"))
    if supplier is not None:
        query = query.where(Fault.supplier_id == supplier_named(supplier))
    if record_id is not None:
        query = query.where(Fault.record_id == id_literal(record_id))
    with pool.transaction() as session:
        found = session.scalars(query).all()
    return FaultPage(found[:limit], found[limit - 1].id if len(found) > limit else None)


def count_open_faults(pool: Pool, actor: Actor) -> int:
    still_open = _visible(actor).where(Fault.resolved_at.is_(None))
    with pool.reading() as connection:
        return connection.scalar(still_open.with_only_columns(func.count(Fault.id))) or 0


def _visible(actor: Actor) -> Select[Fault]:
    """A consumer sees only its own company's."""
    query = select(Fault).where(*access.visible(actor, Fault.supplier_id))
    return query if actor.may_upload else query.where(Fault.consumer_id == actor.consumer_id)


def _cleaned(text: str) -> str | None:
    cleaned = values.paragraphs(text.replace("\0", ""))
    if len(cleaned or "") > MAX_TEXT_LENGTH:
        raise PoolError(f"The text may have at most {MAX_TEXT_LENGTH:,} characters.")
    return cleaned


def _recipients(session: Session, supplier: Supplier) -> Sequence[str]:
    """Its contacts, else its reviewers, else the operators."""
    people = select(User.email).where(User.password_hash.is_not(None)).order_by(User.id)
    reviewers = people.filter_by(supplier_id=supplier.id).where(User.role.in_(REVIEWING_ROLES))
    return (
        supplier.contacts
        or session.scalars(reviewers).all()
        or session.scalars(people.filter_by(role="operator")).all()
    )


def _quoted(text: str) -> str:
    """So that it cannot pass for the pool's own words."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def _address(pool: Pool, fault: Fault) -> str:
    return f"{pool.settings.url}/{fault.kind}s/{fault.record_id}#faults"
