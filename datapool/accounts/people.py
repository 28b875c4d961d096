"""Managing people: the operator manages all of them, and an administrator those of their own supplier."""

from collections.abc import Sequence

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from datapool.accounts.actors import SUPPLIER_ROLES, Actor, Role
from datapool.accounts.companies import email_address, find_supplier
from datapool.accounts.models import User
from datapool.errors import Conflict, NotFound, PoolError
from datapool.pool import Pool


def list_people(
    pool: Pool, actor: Actor, *, supplier: str | None = None, consumer_id: int | None = None
) -> Sequence[User]:
    """Of that company. Without one, the operators."""
    actor.require_administrator() if supplier else actor.require_operator()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id if supplier else None
        query = select(User).filter_by(supplier_id=supplier_id, consumer_id=consumer_id)
        return session.scalars(query.order_by(User.email)).all()


def managed_user(session: Session, actor: Actor, email: str) -> User:
    actor.require_administrator()
    user = session.scalar(select(User).filter_by(email=email_address(email)))
    if not user or not (actor.is_operator or user.supplier_id == actor.supplier_id):
        raise NotFound(f"There is no user {email}.")
    return user


def change_role(pool: Pool, actor: Actor, email: str, role: Role) -> None:
    with pool.transaction() as session:
        one_at_a_time(session)
        user = managed_user(session, actor, email)
        if not user.supplier_id or role not in SUPPLIER_ROLES:
            raise PoolError("A role changes only within a supplier: uploader, reviewer or administrator.")
        if role != user.role:
            _require_successor(session, actor, user)
            user.role = role
            actor.audit(session, "changed role", f"{user.email} to {role}", user.supplier_id)


def remove_user(pool: Pool, actor: Actor, email: str) -> None:
    """Their sessions, personal tokens and password links end with the row."""
    with pool.transaction() as session:
        one_at_a_time(session)
        user = managed_user(session, actor, email)
        _require_successor(session, actor, user)
        session.delete(user)
        actor.audit(session, "removed user", user.email, user.supplier_id)


def one_at_a_time(session: Session) -> None:
    """Else two operators could remove each other at once, each counting on the other. Reads go on."""
    session.execute(text("LOCK TABLE users IN EXCLUSIVE MODE"))


def holders(session: Session, role: str, supplier_id: int | None = None) -> Sequence[User]:
    """Those who can sign in: an invitation may never be accepted."""
    query = select(User).filter_by(role=role, supplier_id=supplier_id)
    return session.scalars(query.where(User.password_hash.is_not(None))).all()


def _require_successor(session: Session, actor: Actor, user: User) -> None:
    needed = user.role == "operator" or (user.role == "administrator" and not actor.is_operator)
    if needed and list(holders(session, user.role, user.supplier_id)) == [user]:
        raise Conflict(
            f"{user.email} is the last {user.role}. There must first be another who has chosen a password."
        )
