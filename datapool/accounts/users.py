"""People and their passwords."""

import secrets
from functools import cache
from typing import cast

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor, Role
from datapool.accounts.companies import consumer_named, email_address, find_supplier
from datapool.accounts.models import User
from datapool.errors import Conflict, NotFound, PoolError
from datapool.pool import Pool

MIN_PASSWORD_LENGTH = 12
_hasher = PasswordHasher()


def add_user(
    pool: Pool, actor: Actor, email: str, role: Role, supplier: str | None = None, consumer: str | None = None
) -> str:
    """Returns the generated password. A consumer's company is named after the address unless given."""
    actor.require_operator()
    email = email_address(email)
    if (role in ("uploader", "reviewer")) != bool(supplier):
        raise PoolError("Uploaders and reviewers, and only they, need a supplier.")
    if consumer and role != "consumer":
        raise PoolError("Only the role consumer takes a consumer's name.")
    with pool.transaction() as session:
        if session.scalar(select(User).filter_by(email=email)):
            raise Conflict(f"{email} already has an account.")
        user = User(email=email, role=role)
        if supplier:
            user.supplier_id = find_supplier(session, actor, supplier).id
        if role == "consumer":
            user.consumer_id = consumer_named(session, actor, consumer or email).id
        password = _set_password(user, None)
        session.add(user)
        actor.audit(session, "added user", f"{email} as {role}", user.supplier_id)
    return password


def reset_password(pool: Pool, actor: Actor, email: str) -> str:
    actor.require_operator()
    with pool.transaction() as session:
        user = find_user(session, email)
        actor.audit(session, "reset password", user.email, user.supplier_id)
        return _set_password(user, None)


def change_password(pool: Pool, actor: Actor, current: str, new: str) -> User:
    if len(new) < MIN_PASSWORD_LENGTH:
        raise PoolError(f"Choose a password of at least {MIN_PASSWORD_LENGTH} characters.")
    with pool.transaction() as session:
        user = session.get_one(User, actor.user_id)
        if not _matches(user.password_hash, current):
            raise PoolError("Your current password is not right.")
        _set_password(user, new)
        actor.audit(session, "changed password", user.email, user.supplier_id)
    return user


def sign_in(pool: Pool, email: str, password: str) -> User | None:
    with pool.transaction() as session:
        try:
            user = find_user(session, email)
        except PoolError:
            user = None
    # An unknown address takes as long as a wrong password, so that timing gives no account away.
    return user if _matches(user.password_hash if user else _nobodys_hash(), password) else None


def user_by_session_key(pool: Pool, key: str) -> User | None:
    with pool.transaction() as session:
        return session.scalar(select(User).filter_by(session_key=key))


def find_user(session: Session, email: str) -> User:
    user = session.scalar(select(User).filter_by(email=email_address(email)))
    if not user:
        raise NotFound(f"{email} has no account. Add one with `datapool user add`.")
    return user


def actor_of(user: User) -> Actor:
    return Actor(user.email, cast(Role, user.role), user.supplier_id, user.consumer_id, user.id)


def _set_password(user: User, chosen: str | None) -> str:
    password = chosen or "-".join(secrets.token_hex(3) for _ in range(4))
    user.password_hash, user.session_key = _hasher.hash(password), secrets.token_urlsafe(24)
    return password


def _matches(password_hash: str, password: str) -> bool:
    try:
        return _hasher.verify(password_hash, password)
    except VerifyMismatchError:
        return False


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_hex())
