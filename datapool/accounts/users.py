"""People and their passwords."""

import secrets
from functools import cache
from typing import cast

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import SUPPLIER_ROLES, Actor, Role
from datapool.accounts.attempts import SignIn
from datapool.accounts.companies import email_address, find_supplier, is_suspended, require_active
from datapool.accounts.consumers import consumer_named
from datapool.accounts.models import User
from datapool.errors import Conflict, NotFound, PoolError
from datapool.pool import Pool

MIN_PASSWORD_LENGTH = 12
MAX_ENDED_SESSIONS = 500
_hasher = PasswordHasher()


def add_user(
    pool: Pool, actor: Actor, email: str, role: Role, supplier: str | None = None, consumer: str | None = None
) -> str:
    """Returns the generated password."""
    actor.require_operator()
    with pool.transaction() as session:
        return _generate_password(new_user(session, actor, email, role, supplier, consumer))


def new_user(
    session: Session,
    actor: Actor,
    email: str,
    role: Role,
    supplier: str | None = None,
    consumer: str | None = None,
) -> User:
    """As yet without a password. A consumer's company is named after the address unless given."""
    actor.require_administrator() if role in SUPPLIER_ROLES else actor.require_operator()
    if (role in SUPPLIER_ROLES) != bool(supplier):
        raise PoolError("Uploaders, reviewers and administrators, and only they, need a supplier.")
    if consumer and role != "consumer":
        raise PoolError("Only the role consumer takes a consumer's name.")
    supplier_id = find_supplier(session, actor, supplier).id if supplier else None
    email = email_address(email)
    if session.scalar(select(User).filter_by(email=email)):
        raise Conflict(f"{email} already has an account.")
    user = User(email=email, role=role, supplier_id=supplier_id, session_key=secrets.token_urlsafe(24))
    if role == "consumer":
        user.consumer_id = consumer_named(session, actor, consumer or email).id
    session.add(user)
    session.flush()
    actor.audit(session, "added user", f"{email} as {role}", supplier_id)
    return user


def reset_password(pool: Pool, actor: Actor, email: str) -> str:
    actor.require_operator()
    with pool.transaction() as session:
        user = find_user(session, email)
        actor.audit(session, "reset password", user.email, user.supplier_id)
        return _generate_password(user)


def change_password(pool: Pool, actor: Actor, current: str, new: str, attempt: SignIn) -> User:
    with pool.transaction() as session:
        user = session.get_one(User, actor.user_id)
        if not _matches(user.password_hash, current):
            attempt.failed()
            raise PoolError("Your current password is not right.")
        set_password(user, new)
        actor.audit(session, "changed password", user.email, user.supplier_id)
    return user


def sign_in(pool: Pool, email: str, password: str) -> User | None:
    """Only one who knows the password is told of a suspension."""
    with pool.transaction() as session:
        try:
            user = find_user(session, email)
        except PoolError:
            user = None
    # An unknown address takes as long as a wrong password, so that timing gives no account away.
    if not _matches(user.password_hash if user else None, password) or not user:
        return None
    with pool.transaction() as session:
        require_active(session, user.supplier_id)
    return user


def user_by_session_key(pool: Pool, key: str) -> User | None:
    with pool.transaction() as session:
        user = session.scalar(select(User).filter_by(session_key=key))
        return None if user and is_suspended(session, user.supplier_id) else user


def end_session(pool: Pool, user_id: int, mark: str) -> None:
    with pool.transaction() as session:
        user = session.get_one(User, user_id, with_for_update=True)
        user.ended_sessions = [*user.ended_sessions, mark]
        if len(user.ended_sessions) >= MAX_ENDED_SESSIONS:
            _end_all_sessions(user)


def _end_all_sessions(user: User) -> None:
    user.session_key, user.ended_sessions = secrets.token_urlsafe(24), []


def find_user(session: Session, email: str) -> User:
    user = session.scalar(select(User).filter_by(email=email_address(email)))
    if not user:
        raise NotFound(f"{email} has no account. Add one with `datapool user add`.")
    return user


def actor_of(user: User) -> Actor:
    return Actor(user.email, cast(Role, user.role), user.supplier_id, user.consumer_id, user.id)


def set_password(user: User, password: str) -> None:
    """Ends every session, and every link by which a password could be chosen."""
    if len(password) < MIN_PASSWORD_LENGTH:
        raise PoolError(f"Choose a password of at least {MIN_PASSWORD_LENGTH} characters.")
    user.password_hash = _hasher.hash(password)
    _end_all_sessions(user)
    user.password_links.clear()


def _generate_password(user: User) -> str:
    set_password(user, password := "-".join(secrets.token_hex(3) for _ in range(4)))
    return password


def _matches(password_hash: str | None, password: str) -> bool:
    try:
        return _hasher.verify(password_hash or _nobodys_hash(), password)
    except VerifyMismatchError:
        return False


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_hex())
