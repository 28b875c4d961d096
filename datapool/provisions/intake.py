"""The ways into a lane: an uploaded file, or the reverse of a published provision."""

import re
import shutil
from contextlib import closing
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier
from datapool.accounts.models import DEFAULT_CHANNEL, Channel
from datapool.errors import Conflict, NotFound
from datapool.formats.delivery import ProvisionType
from datapool.pool import Pool
from datapool.provisions.models import Provision, State
from datapool.provisions.queries import load
from datapool.storage import Upload


def submit_file(
    pool: Pool,
    actor: Actor,
    supplier: str,
    file: BinaryIO,
    name: str,
    overruled: ProvisionType | None = None,
    channel: str = DEFAULT_CHANNEL,
) -> Provision:
    with closing(Upload(pool.settings)) as upload:
        shutil.copyfileobj(file, upload.file, 1 << 20)
        return submit(pool, actor, supplier, upload, name, overruled, channel)


def submit(
    pool: Pool,
    actor: Actor,
    supplier: str,
    upload: Upload,
    name: str,
    overruled: ProvisionType | None = None,
    channel: str = DEFAULT_CHANNEL,
) -> Provision:
    """Once this returns, the file is on disk and its provision is queued."""
    actor.require_uploader()
    with upload.keep() as size, pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        channel_id = session.scalar(select(Channel.id).filter_by(supplier_id=supplier_id, name=channel))
        if not channel_id:
            raise NotFound(f"Supplier {supplier} has no channel {channel}.")
        provision = Provision(supplier_id=supplier_id, channel_id=channel_id, type=overruled)
        provision.file_name, provision.file_key, provision.file_size = _plain_name(name), upload.key, size
        _enqueue(session, actor, provision)
    pool.wake("lanes", supplier_id)
    return provision


def restore(pool: Pool, actor: Actor, provision_id: int) -> Provision:
    actor.require_uploader()
    with pool.transaction() as session:
        published = load(session, actor, provision_id)
        if published.state != State.published:
            raise Conflict(
                f"Provision {provision_id} is {published.state}. Only a published one can be restored."
            )
        provision = Provision(supplier_id=published.supplier_id, channel_id=published.channel_id)
        provision.type, provision.format, provision.restores_id = "mutation", "restore", published.id
        _enqueue(session, actor, provision)
    pool.wake("lanes", provision.supplier_id)
    return provision


def _enqueue(session: Session, actor: Actor, provision: Provision) -> None:
    provision.uploaded_by, provision.uploader_email = actor.name, actor.email
    session.add(provision)
    session.flush()
    session.refresh(provision)
    if not provision.restores_id:
        provision.stored_parameters = provision.channel.parameters
    actor.audit(session, State.queued, provision.title, provision.supplier_id, provision.id)


def _plain_name(name: str) -> str:
    last = re.split(r"[/\\]", name)[-1]
    return "".join(filter(str.isprintable, last)).strip()[-200:] or "upload"
