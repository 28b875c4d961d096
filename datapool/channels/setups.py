"""A channel with all that its pages and commands need to know of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import channels_of, find_channel
from datapool.accounts.companies import find_supplier
from datapool.accounts.models import DEFAULT_CHANNEL, Channel, Supplier
from datapool.errors import NotFound
from datapool.plans.model import Plan, TransferPlan
from datapool.pool import Pool
from datapool.provisions.attributes import attributes_of
from datapool.provisions.models import Provision, State
from datapool.provisions.plans import PlanVersion, version_in_force
from datapool.provisions.queries import load, uploaded_file
from datapool.records.attributes import Attribute
from datapool.storage.uploads import upload_key

FIRST_PLAN = "Articles"


class Sample(NamedTuple):
    """A file that a plan is tried on."""

    # Its key in the store, unless it has only just come in.
    file: str | Path
    name: str


@dataclass
class Setup:
    supplier: Supplier
    channel: Channel
    version: PlanVersion | None
    attributes: list[Attribute]
    # The latest provision with a file.
    latest: Provision | None
    # The channel's own, else the latest file that could be read.
    sample: Sample | None
    # Whether it has a provision that did not fail and was not rejected.
    in_use: bool

    @property
    def number(self) -> int:
        return self.version.number if self.version else 0

    @cached_property
    def transfer_plan(self) -> TransferPlan:
        return self.version.transfer_plan if self.version else TransferPlan(plans=[Plan(FIRST_PLAN)])

    @property
    def is_custom(self) -> bool:
        return self.transfer_plan.layout is not None

    @property
    def reads(self) -> str:
        layout = self.transfer_plan.layout
        return layout.format.upper() if layout else "standard formats"

    @property
    def has_assignments(self) -> bool:
        return any(one.on for plan in self.transfer_plan.plans for one in plan.assignments)

    @property
    def awaits_first_delivery(self) -> bool:
        return bool(self.is_custom and self.has_assignments and self.sample and not self.in_use)


def get_setup(pool: Pool, actor: Actor, supplier: str, name: str) -> Setup:
    actor.require_uploader()
    with pool.transaction() as session:
        return setup_of(session, find_channel(session, actor, supplier, name))


def list_setups(pool: Pool, actor: Actor, supplier: str) -> list[Setup]:
    actor.require_uploader()
    with pool.transaction() as session:
        channels = channels_of(session, find_supplier(session, actor, supplier).id)
        return [setup_of(session, channel) for channel in channels]


def further_channels(pool: Pool, suppliers: Iterable[Supplier]) -> list[tuple[str, str]]:
    """Those beside the default ones, each as its supplier's code and its name."""
    query = select(Supplier.code, Channel.name).join(Channel).order_by(Channel.name)
    query = query.where(Supplier.id.in_(one.id for one in suppliers), Channel.deleted_at.is_(None))
    with pool.transaction() as session:
        return [(code, name) for code, name in session.execute(query) if name != DEFAULT_CHANNEL]


def setup_of(session: Session, channel: Channel) -> Setup:
    def latest(*but: State) -> Provision | None:
        query = select(Provision).filter_by(supplier_id=channel.supplier_id, channel_id=channel.id)
        query = query.where(Provision.file_key.is_not(None), Provision.state.not_in(but))
        return session.scalar(query.order_by(Provision.id.desc()).limit(1))

    sample = None
    if channel.sample_key:
        sample = Sample(upload_key(channel.sample_key), channel.sample_name or "")
    elif readable := latest(State.failed):
        sample = _file_of(readable)
    in_use = latest(State.failed, State.rejected) is not None
    supplier = session.get_one(Supplier, channel.supplier_id)
    version = version_in_force(session, channel.id)
    return Setup(supplier, channel, version, attributes_of(session, supplier.id), latest(), sample, in_use)


def delivered_file(pool: Pool, actor: Actor, supplier: str, provision_id: int) -> Sample:
    with pool.transaction() as session:
        provision = load(session, actor, provision_id)
    if provision.supplier.code != supplier:
        raise NotFound(f"Supplier {supplier} has no provision {provision_id}.")
    return _file_of(provision)


def _file_of(provision: Provision) -> Sample:
    return Sample(uploaded_file(provision), provision.title)
