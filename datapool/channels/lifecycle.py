"""Adding and deleting channels."""

from contextlib import nullcontext
from pathlib import PurePath

from sqlalchemy import delete
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import REPORTS, channels_of, find_channel
from datapool.accounts.companies import find_supplier, is_code
from datapool.accounts.models import DEFAULT_CHANNEL, Channel
from datapool.channels.changing import changing, open_provisions
from datapool.channels.drafts import require_well_formed
from datapool.channels.ownership import give_records
from datapool.channels.samples import discard_sample, kept, layout_of
from datapool.channels.setups import FIRST_PLAN, Sample, Setup, setup_of
from datapool.channels.versions import add_version
from datapool.database import now
from datapool.errors import Conflict, PoolError
from datapool.master.tables import mappings
from datapool.plans.model import Plan, Rows, TransferPlan
from datapool.pool import Pool
from datapool.provisions.fetching import stop_fetching
from datapool.provisions.intake import plain_name, take_turns
from datapool.records.words import words
from datapool.settings import Settings


def first_plan(settings: Settings, sample: Sample) -> TransferPlan:
    """The sample's layout, and no assignment."""
    layout = layout_of(settings, sample)
    return TransferPlan(layout, plans=[Plan(FIRST_PLAN, rows=Rows(layout.record_sets[0].name))])


def add_channel(
    pool: Pool,
    actor: Actor,
    supplier: str,
    name: str | None,
    sample: Sample | None,
    transfer_plan: TransferPlan,
) -> Setup:
    """Without a name, it gets the sample's. Until its plan can run, its deliveries fail and say why."""
    actor.require_reviewer()
    require_well_formed(transfer_plan)
    with kept(pool.settings, sample) if sample else nullcontext() as key, pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        take_turns(session, supplier_id)
        channel = Channel(supplier_id=supplier_id)
        channel.sample_key, channel.sample_name = key, plain_name(sample.name) if sample else None
        channel.name = _settled_name(session, supplier_id, name, channel.sample_name or "")
        session.add(channel)
        session.flush()
        actor.audit(session, "added channel", channel.name, supplier_id)
        add_version(session, actor, setup_of(session, channel), transfer_plan, "Added the channel")
        return setup_of(session, channel)


def _settled_name(session: Session, supplier_id: int, name: str | None, file_name: str) -> str:
    """Some FTP clients take no account of letter case."""
    taken = {REPORTS, *(one.name.lower() for one in channels_of(session, supplier_id))}
    if name is None:
        stem = "-".join(word for word in words(PurePath(file_name).stem) if word.isascii())
        stem = stem[:28].rstrip("-") if is_code(stem[:28]) else "channel"
        names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
        name = next(one for one in names if one not in taken)
    if not is_code(name) or name.endswith("."):
        raise PoolError("A channel's name is up to 32 letters, digits, dots, hyphens and underscores.")
    if name.lower() in taken:
        raise Conflict(f"The name {name} is taken. Choose another.")
    return name


def delete_channel(pool: Pool, actor: Actor, supplier: str, name: str, heir: str | None = None) -> None:
    """Its records stay. Without an heir, they go to the next channel that delivers them."""
    with changing(pool, actor, supplier, name) as (session, channel):
        if name == DEFAULT_CHANNEL:
            raise PoolError("The default channel cannot be deleted.")
        if pending := open_provisions(session, channel):
            first = pending[0]
            raise Conflict(
                f"Provision {first.id} on this channel is {first.state}. Publish or reject it first."
            )
        if heir:
            give_records(session, actor, channel, find_channel(session, actor, supplier, heir))
        session.execute(delete(mappings).filter_by(channel_id=channel.id))
        stop_fetching(session, channel.id)
        former, channel.sample_key = channel.sample_key, None
        # No living channel can have such a name, so its own is free again.
        channel.name, channel.deleted_at = f"{name} (deleted, no. {channel.id})", now()
        actor.audit(session, "deleted channel", name, channel.supplier_id)
    discard_sample(pool, former)
