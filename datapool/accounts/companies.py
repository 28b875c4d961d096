"""Suppliers and consumers."""

import re
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from datapool.accounts.actors import Actor
from datapool.accounts.models import DEFAULT_CHANNEL, Channel, Consumer, Gln, Supplier
from datapool.addresses import is_email_address
from datapool.errors import Conflict, NotFound, PoolError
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
        supplier = Supplier(code=code, name=_name(name), contacts=list(map(email_address, contacts)))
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
    actor.require_operator()
    changes = {
        "name": None if name is None else _name(name),
        "contacts": None if contacts is None else list(map(email_address, contacts)),
        "two_people": two_people,
        "supersede": supersede,
    }
    with pool.transaction() as session:
        supplier = find_supplier(session, actor, code)
        for field, value in changes.items():
            if value is not None:
                setattr(supplier, field, value)
                actor.audit(session, "changed supplier", f"{field}: {value}", supplier.id)
        if glns is not None:
            _set_glns(session, supplier, glns)
            actor.audit(session, "changed supplier", f"GLNs: {', '.join(glns)}", supplier.id)


def find_supplier(session: Session, actor: Actor, code: str) -> Supplier:
    supplier = session.scalar(select(Supplier).filter_by(code=code)) if is_code(code) else None
    if not supplier or not actor.speaks_for(supplier.id):
        raise NotFound(f"There is no supplier {code}. The operator adds one with `datapool supplier add`.")
    return supplier


def list_suppliers(pool: Pool, actor: Actor) -> Sequence[Supplier]:
    """A supplier's people see their own company only."""
    query = select(Supplier).options(selectinload(Supplier.glns)).order_by(Supplier.name)
    with pool.transaction() as session:
        return session.scalars(query.filter_by(id=actor.supplier_id) if actor.supplier_id else query).all()


def consumer_named(session: Session, actor: Actor, name: str) -> Consumer:
    """Creates the consumer if it is new."""
    consumer = session.scalar(select(Consumer).filter_by(name=_name(name)))
    if not consumer:
        session.add(consumer := Consumer(name=_name(name)))
        session.flush()
        actor.audit(session, "added consumer", consumer.name)
    return consumer


def _name(text: str) -> str:
    name = values.line(text)
    if not name or len(name) > 200:
        raise PoolError("A company's name is 1 to 200 characters.")
    return name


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
