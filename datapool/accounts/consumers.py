"""The companies that read MASTER."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import company_name
from datapool.accounts.models import Consumer, Token, User
from datapool.database import MAX_ID
from datapool.errors import Conflict, NotFound
from datapool.pool import Pool


def consumer_named(session: Session, actor: Actor, name: str) -> Consumer:
    """Creates the consumer if it is new."""
    actor.require_operator()
    consumer = session.scalar(select(Consumer).filter_by(name=company_name(name)))
    if not consumer:
        session.add(consumer := Consumer(name=company_name(name)))
        session.flush()
        actor.audit(session, "added consumer", consumer.name)
    return consumer


def add_consumer(pool: Pool, actor: Actor, name: str) -> Consumer:
    actor.require_operator()
    with pool.transaction() as session:
        return consumer_named(session, actor, _free_name(session, name))


def get_consumer(pool: Pool, actor: Actor, consumer_id: int) -> Consumer:
    actor.require_operator()
    with pool.transaction() as session:
        consumer = session.get(Consumer, consumer_id) if consumer_id <= MAX_ID else None
    if not consumer:
        raise NotFound(f"There is no consumer {consumer_id}.")
    return consumer


def rename_consumer(pool: Pool, actor: Actor, consumer_id: int, name: str) -> None:
    consumer = get_consumer(pool, actor, consumer_id)
    if company_name(name) != consumer.name:
        with pool.transaction() as session:
            actor.audit(session, "renamed consumer", f"{consumer.name} to {company_name(name)}")
            session.get_one(Consumer, consumer_id).name = _free_name(session, name)


def list_consumers(pool: Pool, actor: Actor) -> Sequence[tuple[Consumer, int, int]]:
    """Each with its number of people and of tokens."""
    actor.require_operator()
    people = select(func.count()).where(User.consumer_id == Consumer.id).scalar_subquery()
    tokens = select(func.count()).where(Token.consumer_id == Consumer.id).scalar_subquery()
    with pool.transaction() as session:
        return session.execute(select(Consumer, people, tokens).order_by(Consumer.name)).all()


def _free_name(session: Session, text: str) -> str:
    name = company_name(text)
    if session.scalar(select(Consumer).filter_by(name=name)):
        raise Conflict(f"There is already a consumer {name}.")
    return name
