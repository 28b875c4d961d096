"""API tokens. Only their digests are stored."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import Select, select

from datapool.accounts.actors import Actor
from datapool.accounts.companies import consumer_named, find_supplier
from datapool.accounts.models import Consumer, Supplier, Token, User
from datapool.accounts.users import actor_of, find_user
from datapool.errors import NotFound, PoolError
from datapool.pool import Pool

LABEL_LENGTH = 11


def add_token(
    pool: Pool,
    actor: Actor,
    *,
    supplier: str | None = None,
    consumer: str | None = None,
    user: str | None = None,
) -> str:
    """People make their own personal tokens; the operator makes any."""
    if sum(owner is not None for owner in (supplier, consumer, user)) != 1:
        raise PoolError("A token belongs to one supplier, one consumer or one user.")
    if user is None or user != actor.email:
        actor.require_operator()
    secret = f"dp_{secrets.token_hex(24)}"
    token = Token(digest=digest_of(secret), label=secret[:LABEL_LENGTH], created_by=actor.name)
    with pool.transaction() as session:
        if supplier is not None:
            token.supplier_id = find_supplier(session, actor, supplier).id
        if consumer is not None:
            token.consumer_id = consumer_named(session, actor, consumer).id
        if user is not None:
            token.user_id = find_user(session, user).id
        session.add(token)
        actor.audit(
            session, "added token", f"{token.label} for {supplier or consumer or user}", token.supplier_id
        )
    return secret


def personal_tokens(pool: Pool, actor: Actor) -> Sequence[Token]:
    with pool.transaction() as session:
        return session.scalars(_own(actor).order_by(Token.id)).all()


def revoke_token(pool: Pool, actor: Actor, label: str) -> None:
    """`label` is the token, or its first characters as the pool shows them."""
    query = select(Token) if actor.is_operator else _own(actor)
    with pool.transaction() as session:
        token = session.scalar(query.filter_by(label=label[:LABEL_LENGTH]))
        if not token:
            raise NotFound("There is no such token.")
        session.delete(token)
        actor.audit(session, "revoked token", token.label, token.supplier_id)


def actor_by_token(pool: Pool, secret: str) -> Actor | None:
    with pool.transaction() as session:
        token = session.scalar(select(Token).filter_by(digest=digest_of(secret)))
        if not token:
            return None
        if token.user_id:
            return actor_of(session.get_one(User, token.user_id))
        if token.supplier_id:
            return actor_of_supplier_token(token, session.get_one(Supplier, token.supplier_id))
        consumer = session.get_one(Consumer, token.consumer_id)
        return Actor(f"token {token.label} of {consumer.name}", "consumer", consumer_id=consumer.id)


def actor_of_supplier_token(token: Token, supplier: Supplier) -> Actor:
    return Actor(f"token {token.label} of {supplier.code}", "uploader", supplier_id=supplier.id)


def _own(actor: Actor) -> Select[Token]:
    return select(Token).where(Token.user_id.is_not(None), Token.user_id == actor.user_id)


def digest_of(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
