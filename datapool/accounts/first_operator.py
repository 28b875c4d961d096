"""Claiming a new pool. It takes the link that `serve` prints, so reaching the port is not enough."""

import secrets
from datetime import timedelta

from sqlalchemy import delete

from datapool.accounts.actors import THE_POOL
from datapool.accounts.companies import email_address
from datapool.accounts.models import User
from datapool.accounts.people import holders, one_at_a_time
from datapool.accounts.tokens import digest_of
from datapool.accounts.users import new_user, set_password
from datapool.errors import BadLink
from datapool.pool import Pool

LIFETIME = timedelta(hours=24)
_SPENT = "This set-up link has been used, has expired, or is not the one that the pool printed."


def is_needed(pool: Pool) -> bool:
    with pool.transaction() as session:
        return not holders(session, "operator")


def set_up_url(pool: Pool) -> str | None:
    """None if the pool has an operator."""
    if not is_needed(pool):
        return None
    link = secrets.token_urlsafe(24)
    pool.redis.set(_key(link), 1, ex=LIFETIME)
    return f"{pool.settings.url}/set-up?link={link}"


def require_link(pool: Pool, link: str) -> None:
    if not pool.redis.exists(_key(link)) or not is_needed(pool):
        raise BadLink(_SPENT)


def claim(pool: Pool, link: str, email: str, password: str) -> User:
    require_link(pool, link)
    with pool.transaction() as session:
        one_at_a_time(session)
        if holders(session, "operator"):
            raise BadLink(_SPENT)
        # They may have been invited already, into a mailbox that only an operator can open.
        session.execute(delete(User).filter_by(email=email_address(email), role="operator"))
        user = new_user(session, THE_POOL, email, "operator")
        set_password(user, password)
    pool.redis.delete(_key(link))
    return user


def _key(link: str) -> str:
    return f"set-up:{digest_of(link).hex()}"
