"""Changing a channel while its provisions are on their way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import find_channel
from datapool.accounts.companies import find_supplier
from datapool.accounts.models import Channel
from datapool.errors import Conflict
from datapool.pool import Pool
from datapool.provisions.intake import take_turns
from datapool.provisions.models import ENDED, UNDECIDED, Provision, State
from datapool.provisions.states import move


@contextmanager
def changing(pool: Pool, actor: Actor, supplier: str, name: str) -> Iterator[tuple[Session, Channel]]:
    """Until the block ends, the supplier gets no upload and no other change to a channel."""
    actor.require_reviewer()
    with pool.transaction() as session:
        take_turns(session, find_supplier(session, actor, supplier).id)
        channel = find_channel(session, actor, supplier, name)
        yield session, channel
    pool.wake("lanes", channel.supplier_id)


def open_provisions(session: Session, *channels: Channel) -> Sequence[Provision]:
    """Locked, so that none starts on what is being changed."""
    query = select(Provision).where(
        Provision.channel_id.in_([one.id for one in channels]), Provision.state.not_in(ENDED)
    )
    return session.scalars(query.order_by(Provision.id).with_for_update(of=Provision, key_share=True)).all()


def stage_again(session: Session, actor: Actor, why: str, *channels: Channel, despite_approval: bool) -> None:
    """A report must tell what the present settings do, and what is approved cannot be staged again."""
    for provision in open_provisions(session, *channels):
        if provision.state == State.processing:
            raise Conflict(f"Provision {provision.id} is being processed. Try again when it has its report.")
        if provision.state == State.approved and not despite_approval:
            raise Conflict(f"Provision {provision.id} is approved. Wait until it is published, or reject it.")
        if provision.state in UNDECIDED:
            move(session, actor, provision, State.processing, why)
