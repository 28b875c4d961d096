"""A record belongs to one channel, and only that channel's complete files can remove it."""

from collections.abc import Collection

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import find_channel
from datapool.accounts.models import Channel
from datapool.channels.changing import changing, stage_again
from datapool.errors import PoolError
from datapool.master.tables import records
from datapool.pool import Pool


def owned_records(pool: Pool, channel: Channel) -> dict[str, int]:
    """By kind, without the clean set."""
    query = select(records.c.kind, func.count()).group_by(records.c.kind)
    query = query.filter_by(supplier_id=channel.supplier_id, channel_id=channel.id, removed=False)
    with pool.transaction() as session:
        return {"article": 0, "product": 0} | dict(session.execute(query).all())


def hand_over(
    pool: Pool, actor: Actor, supplier: str, name: str, heir: str, numbers: Collection[str] = ()
) -> int:
    """All of the channel's records, or those with these numbers and their products. Returns how many."""
    with changing(pool, actor, supplier, name) as (session, channel):
        return give_records(session, actor, channel, find_channel(session, actor, supplier, heir), numbers)


def give_records(
    session: Session, actor: Actor, channel: Channel, heir: Channel, numbers: Collection[str] = ()
) -> int:
    if heir is channel:
        raise PoolError("Choose another channel to hand the records over to.")
    stage_again(session, actor, "records were handed over", channel, heir, despite_approval=False)
    chosen = (records.c.supplier_id == channel.supplier_id) & (records.c.channel_id == channel.id)
    if numbers:
        named = select(records.c.id, records.c.product_id, records.c.number)
        found = session.execute(named.where(chosen, records.c.number.in_(numbers))).all()
        if strange := sorted(set(numbers) - {row.number for row in found}):
            raise PoolError(
                f"Channel {channel.name} has no record {', '.join(strange[:5])}. Nothing changed."
            )
        chosen &= records.c.id.in_({row.id for row in found} | {row.product_id for row in found} - {None})
    count = session.connection().execute(update(records).where(chosen).values(channel_id=heir.id)).rowcount
    actor.audit(
        session, "handed records over", f"{channel.name} to {heir.name}: {count}", channel.supplier_id
    )
    return count
