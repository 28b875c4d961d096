"""Suppliers."""

import re
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from datapool.accounts.actors import Actor
from datapool.accounts.models import DEFAULT_CHANNEL, Channel, Gln, Supplier
from datapool.addresses import MAX_REPORT_ADDRESSES, is_email_address
from datapool.errors import Conflict, NotFound, PoolError, Suspended
from datapool.phrases import say
from datapool.pool import Pool
from datapool.records import values
from datapool.validators.identifiers import is_gln

_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,31}")


def email_address(text: str) -> str:
    address = text.strip().lower()
    if not is_email_address(address):
        raise PoolError(f"{text!r} is not an e-mail address.")
    return address


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def short_note(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:100]


def add_supplier(
    pool: Pool, actor: Actor, code: str, name: str, glns: Sequence[str] = (), contacts: Sequence[str] = ()
) -> Supplier:
    actor.require_operator()
    if not is_code(code):
        raise PoolError("A supplier's code is up to 32 letters, digits, dots, hyphens and underscores.")
    with pool.transaction() as session:
        if session.scalar(select(Supplier).filter_by(code=code)):
            raise Conflict(f"There is already a supplier {code}. Choose another code.")
        supplier = Supplier(code=code, name=company_name(name), contacts=_contacts(contacts))
        _set_glns(session, supplier, glns)
        session.add(supplier)
        session.flush()
        session.add(Channel(supplier_id=supplier.id, name=DEFAULT_CHANNEL))
        actor.audit(session, "added supplier", code, supplier.id)
    return supplier


def change_supplier(
    pool: Pool,
    actor: Actor,
    code: str,
    *,
    name: str | None = None,
    glns: Sequence[str] | None = None,
    contacts: Sequence[str] | None = None,
    two_people: bool | None = None,
    supersede: bool | None = None,
) -> None:
    """The name and the GLNs say who a supplier is, so those are the operator's to change."""
    actor.require_administrator()
    if name is not None or glns is not None:
        actor.require_operator()
    changes = {
        "name": None if name is None else company_name(name),
        "contacts": None if contacts is None else _contacts(contacts),
        "two_people": two_people,
        "supersede": supersede,
    }
    with pool.transaction() as session:
        supplier = find_supplier(session, actor, code)
        for field, value in changes.items():
            if value not in (None, getattr(supplier, field)):
                setattr(supplier, field, value)
                shown = ", ".join(value) if isinstance(value, list) else value
                actor.audit(session, "changed supplier", f"{field}: {shown}", supplier.id)
        if glns is not None and set(glns) != {one.gln for one in supplier.glns}:
            _set_glns(session, supplier, glns)
            actor.audit(session, "changed supplier", f"GLNs: {', '.join(glns)}", supplier.id)


def get_supplier(pool: Pool, actor: Actor, code: str) -> Supplier:
    with pool.transaction() as session:
        session.refresh(supplier := find_supplier(session, actor, code), ["glns"])
    return supplier


def find_supplier(session: Session, actor: Actor, code: str) -> Supplier:
    supplier = session.scalar(select(Supplier).filter_by(code=code)) if is_code(code) else None
    if not supplier or not actor.speaks_for(supplier.id):
        raise NotFound(f"There is no supplier {code}. The operator adds suppliers.")
    return supplier


def list_suppliers(pool: Pool, actor: Actor) -> Sequence[Supplier]:
    """A supplier's people see their own company only."""
    query = select(Supplier).options(selectinload(Supplier.glns)).order_by(Supplier.name)
    with pool.transaction() as session:
        return session.scalars(query.filter_by(id=actor.supplier_id) if actor.supplier_id else query).all()


def is_suspended(session: Session, supplier_id: int | None, hold: bool = False) -> bool:
    """With `hold`, no suspension begins before the transaction ends."""
    if supplier_id is None:
        return False
    query = select(Supplier.suspended_at).filter_by(id=supplier_id)
    if hold:
        # The weakest lock: it holds up a suspension, and neither uploads nor other changes.
        session.execute(query.with_for_update(read=True, key_share=True))
    return session.scalar(query) is not None


def require_active(session: Session, supplier_id: int | None) -> None:
    if is_suspended(session, supplier_id):
        raise Suspended(say("This supplier is suspended. Only the pool's operator can resume it."))


def company_name(text: str) -> str:
    name = values.line(text)
    if not name or len(name) > 200 or "\0" in name:
        raise PoolError("A company's name is 1 to 200 characters.")
    return name


def _contacts(addresses: Sequence[str]) -> list[str]:
    if len(addresses) > MAX_REPORT_ADDRESSES:
        raise PoolError(f"A supplier has at most {MAX_REPORT_ADDRESSES} contacts.")
    return list(dict.fromkeys(map(email_address, addresses)))


def _set_glns(session: Session, supplier: Supplier, glns: Sequence[str]) -> None:
    rows = []
    for gln in dict.fromkeys(glns):
        if not is_gln(gln):
            raise PoolError(f"{gln} is not a GLN: that is 13 digits, of which the last is a check digit.")
        row = session.get(Gln, gln)
        if row and row.supplier_id != supplier.id:
            raise Conflict(f"The GLN {gln} belongs to another supplier.")
        rows.append(row or Gln(gln=gln))
    supplier.glns = rows
