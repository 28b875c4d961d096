"""Finding channels. A deleted one is never found."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier
from datapool.accounts.models import Channel
from datapool.errors import NotFound

# The drop has a folder of this name beside those of the channels.
REPORTS = "reports"


def channels_of(session: Session, supplier_id: int) -> Sequence[Channel]:
    """The default channel comes first."""
    query = select(Channel).filter_by(supplier_id=supplier_id, deleted_at=None)
    return session.scalars(query.order_by(Channel.id)).all()


def find_channel(session: Session, actor: Actor, supplier: str, name: str) -> Channel:
    for channel in channels_of(session, find_supplier(session, actor, supplier).id):
        if channel.name == name:
            return channel
    raise NotFound(f"Supplier {supplier} has no channel {name}.")
