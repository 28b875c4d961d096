"""Saving a transfer plan. Each save adds a version, and only one that can run is saved."""

from collections.abc import Iterator, Sequence

import msgspec
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import short_note
from datapool.channels.changing import changing, stage_again
from datapool.channels.drafts import Draft, require_runnable
from datapool.channels.setups import Setup, setup_of
from datapool.database import MAX_ID
from datapool.errors import Conflict, NotFound, PoolError
from datapool.master.tables import mappings
from datapool.plans.model import TransferPlan
from datapool.plans.traits import sought_target
from datapool.plans.uses import renamed
from datapool.pool import Pool
from datapool.provisions.plans import PlanVersion


class KeyChanges(Conflict):
    """The save would discard the channel's mappings, and that was not confirmed."""


class Overtaken(Conflict):
    """Somebody else has saved since the draft was begun."""

    def __init__(self, newer: PlanVersion) -> None:
        super().__init__(f"{newer.saved_by} has saved version {newer.number} since you opened the plan.")
        self.number = newer.number


def save(
    pool: Pool, actor: Actor, supplier: str, name: str, draft: Draft, note: str = "", new_key: bool = False
) -> int:
    """Returns the number of the version in force. `new_key` confirms that the channel mappings may go."""
    with changing(pool, actor, supplier, name) as (session, channel):
        setup = setup_of(session, channel)
        if draft.transfer_plan == setup.transfer_plan:
            return setup.number
        if setup.version and setup.number != draft.base:
            raise Overtaken(setup.version)
        require_same_kind(setup, draft.transfer_plan)
        require_runnable(draft.transfer_plan, setup.attributes)
        rekeyed = not set(_keys(_with_renames(setup.transfer_plan, draft))) <= set(_keys(draft.transfer_plan))
        stage_again(session, actor, "its plan was changed", channel, despite_approval=not rekeyed)
        if rekeyed:
            _discard_mappings(session, actor, setup, new_key)
        return add_version(session, actor, setup, draft.transfer_plan, note)


def require_same_kind(setup: Setup, transfer_plan: TransferPlan) -> None:
    name = setup.channel.name
    if transfer_plan.layout and not setup.is_custom:
        raise PoolError(f"Channel {name} reads standard formats, so it takes no layout. Add another channel.")
    if setup.is_custom and not transfer_plan.layout:
        raise PoolError(f"Channel {name} reads your own file, so its plan needs a layout.")


def add_version(session: Session, actor: Actor, setup: Setup, transfer_plan: TransferPlan, note: str) -> int:
    channel, number = setup.channel, setup.number + 1
    version = PlanVersion(channel_id=channel.id, number=number, document=msgspec.to_builtins(transfer_plan))
    version.note, version.saved_by = short_note(note), actor.name
    session.add(version)
    actor.audit(session, "saved plan", f"{channel.name}: version {number}", channel.supplier_id)
    return number


def _with_renames(transfer_plan: TransferPlan, draft: Draft) -> TransferPlan:
    """A key's column that was declared renamed is the same key."""
    for record_set, old, new in draft.renames:
        transfer_plan = renamed(transfer_plan, record_set, old, new)
    return transfer_plan


def _keys(transfer_plan: TransferPlan) -> Iterator[tuple[object, ...]]:
    """What the keys in the channel mappings stand for."""
    for plan in transfer_plan.plans if transfer_plan.layout else ():
        target = sought_target(plan)
        sources = ((one.column, one.script) for one in plan.assignments if one.on and one.target == target)
        sought = plan.selection.existing_item_script or (target, *sources)
        yield plan.makes, plan.rows.record_set, tuple(plan.key) or sought


def _discard_mappings(session: Session, actor: Actor, setup: Setup, confirmed: bool) -> None:
    own = mappings.c.channel_id == setup.channel.id
    if not session.scalar(select(exists().where(own))):
        return
    if not confirmed:
        raise KeyChanges(
            "This changes what records are recognised by, so the channel's mappings are discarded. The next "
            "delivery finds each record again by existing item. One that it cannot find that way, because it "
            "is renumbered or existing item is off, is added a second time unless its GTIN is recognised."
        )
    session.execute(delete(mappings).where(own))
    actor.audit(session, "changed key", setup.channel.name, setup.channel.supplier_id)


def list_versions(pool: Pool, setup: Setup, newest: int, limit: int) -> Sequence[PlanVersion]:
    """From `newest` back."""
    query = select(PlanVersion).filter_by(channel_id=setup.channel.id).order_by(PlanVersion.number.desc())
    with pool.transaction() as session:
        return session.scalars(query.where(PlanVersion.number <= min(newest, MAX_ID)).limit(limit)).all()


def get_version(pool: Pool, setup: Setup, number: int) -> PlanVersion:
    if not 0 < number <= setup.number:
        raise NotFound(f"Channel {setup.channel.name} has no version {number} of a plan.")
    return list_versions(pool, setup, number, 1)[0]
