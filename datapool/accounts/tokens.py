"""API tokens. Only their digests are stored."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, bindparam, select

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier, require_active, short_note
from datapool.accounts.consumers import consumer_named
from datapool.accounts.models import Consumer, Supplier, Token, User
from datapool.accounts.users import actor_of, find_user
from datapool.errors import NotFound, PoolError
from datapool.pool import Pool

LABEL_LENGTH = 11
# Every request to the API runs it.
_BY_DIGEST = (
    select(Token.__table__, Consumer.name).outerjoin(Consumer).where(Token.digest == bindparam("digest"))
)


def add_token(
    pool: Pool,
    actor: Actor,
    *,
    supplier: str | None = None,
    consumer: str | None = None,
    user: str | None = None,
    note: str = "",
) -> str:
    """People make their own personal tokens, administrators their supplier's, and the operator any."""
    if sum(owner is not None for owner in (supplier, consumer, user)) != 1:
        raise PoolError("A token belongs to one supplier, one consumer or one user.")
    if supplier is not None:
        actor.require_administrator()
    elif user is None or user != actor.email:
        actor.require_operator()
    secret = f"dp_{secrets.token_hex(24)}"
    token = Token(
        digest=digest_of(secret), label=secret[:LABEL_LENGTH], note=short_note(note), created_by=actor.name
    )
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
        return session.scalars(select(Token).where(_own(actor)).order_by(Token.id)).all()


def company_tokens(pool: Pool, actor: Actor, company: Supplier | Consumer) -> Sequence[Token]:
    owner = Token.supplier_id if isinstance(company, Supplier) else Token.consumer_id
    with pool.transaction() as session:
        return session.scalars(_managed(actor).where(owner == company.id).order_by(Token.id)).all()


def revoke_token(pool: Pool, actor: Actor, label: str) -> None:
    """`label` is the token, or its first characters as the pool shows them."""
    with pool.transaction() as session:
        token = session.scalar(_managed(actor).filter_by(label=label[:LABEL_LENGTH]))
        if not token:
            raise NotFound("There is no such token.")
        session.delete(token)
        actor.audit(session, "revoked token", token.label, token.supplier_id)


def actor_by_token(pool: Pool, secret: str) -> Actor | None:
    """Raises `Suspended` for the tokens of a suspended supplier and of its people."""
    with pool.reading() as connection:
        found = connection.execute(_BY_DIGEST, {"digest": digest_of(secret)}).first()
        if not found:
            return None
        if found.consumer_id:
            return Actor(f"token {found.label} of {found.name}", "consumer", consumer_id=found.consumer_id)
        with pool.sessions(bind=connection) as session:
            if found.user_id:
                user = session.get_one(User, found.user_id)
                require_active(session, user.supplier_id)
                return actor_of(user)
            require_active(session, found.supplier_id)
            supplier = session.get_one(Supplier, found.supplier_id)
            return actor_of_supplier_token(session.get_one(Token, found.id), supplier)


def actor_of_supplier_token(token: Token, supplier: Supplier) -> Actor:
    return Actor(f"token {token.label} of {supplier.code}", "uploader", supplier_id=supplier.id)


def _managed(actor: Actor) -> Select[Token]:
    if actor.is_operator:
        return select(Token)
    if actor.may_administer:
        return select(Token).where(_own(actor) | (Token.supplier_id == actor.supplier_id))
    return select(Token).where(_own(actor))


def _own(actor: Actor) -> ColumnElement[bool]:
    return Token.user_id.is_not(None) & (Token.user_id == actor.user_id)


def digest_of(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
