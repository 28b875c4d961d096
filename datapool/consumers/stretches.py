"""The feed as a row of stretches, each read by one index in the order of pool ids.

A publication is one stretch. A reset is three: the item, then the supplier's products and its articles as
they were at that position. It makes all that came earlier from that supplier needless, so that is left out.
"""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from datapool.accounts.actors import Actor
from datapool.accounts.models import Supplier
from datapool.consumers import access
from datapool.consumers.access import Grant
from datapool.consumers.cursors import Place
from datapool.consumers.events import ChangeFilter
from datapool.provisions.models import Publication
from datapool.records.model import Kind

# What one page looks at, at most.
MAX_POSITIONS, MAX_PUBLICATIONS = 20_000, 200
_STEPS: dict[Kind, int] = {"product": 1, "article": 2}


class Stretch(NamedTuple):
    start: Place
    supplier_id: int
    supplier: str
    supplier_name: str
    # Of the publication, or else of the last change of access.
    at: datetime | None
    # The supplier's last at this position. None in the reset item.
    run_id: int | None
    # If set, the stretch is all the supplier's records of this kind, and else the run's versions.
    kind: Kind | None = None


def stretches_from(
    connection: Connection, actor: Actor, place: Place, end: int, only: ChangeFilter
) -> tuple[list[Stretch], Place]:
    """The next ones, beginning with that in which `place` lies, and the place after them."""
    last = min(end, place.position + MAX_POSITIONS)
    suppliers = select(Supplier.id, Supplier.code, Supplier.name).select_from(Supplier)
    suppliers = suppliers.outerjoin(Grant, (Grant.supplier_id == Supplier.id) & access.grants_to(actor))
    if only.suppliers:
        suppliers = suppliers.where(Supplier.code.in_(only.suppliers))
    found = _publications(connection, actor, suppliers, place.position + bool(place.supplier_id), last)
    if len(found) == MAX_PUBLICATIONS:
        last = found[-1].start.position
    kinds = [kind for kind in _STEPS if not only.kinds or kind in only.kinds]
    if actor.consumer_id:
        found += _resets(connection, actor, suppliers, kinds, place.position, last)
    if place.supplier_id and place.position:
        found += _for_a_new_reader(connection, actor, suppliers, kinds, place.position)
    return sorted(one for one in found if one.start >= place._replace(record_id=0)), Place(last + 1)


def _publications(
    connection: Connection, actor: Actor, suppliers: Any, first: int, last: int
) -> list[Stretch]:
    query = (
        suppliers.join(Publication, Publication.supplier_id == Supplier.id)
        .add_columns(Publication.published_at, Publication.run_id, Publication.id)
        .where(*access.concerning(actor), Publication.id.between(first, last))
        .where(Publication.id > func.coalesce(Grant.position, 0))
        .order_by(Publication.id)
        .limit(MAX_PUBLICATIONS)
    )
    return [Stretch(Place(position), *rest) for *rest, position in connection.execute(query)]


def _resets(
    connection: Connection, actor: Actor, suppliers: Any, kinds: list[Kind], first: int, last: int
) -> list[Stretch]:
    query = suppliers.add_columns(Grant.changed_at, Grant.position, _last_run(actor, Grant.position))
    found = []
    for *supplier, position, run_id in connection.execute(query.where(Grant.position.between(first, last))):
        item = Stretch._make((Place(position), *supplier, None, None))
        found += [item, *_holdings(item, run_id, kinds)]
    return found


def _for_a_new_reader(
    connection: Connection, actor: Actor, suppliers: Any, kinds: list[Kind], position: int
) -> list[Stretch]:
    query = suppliers.add_columns(Grant.changed_at, _last_run(actor, position))
    found = []
    for *supplier, run_id in connection.execute(query.where(func.coalesce(Grant.position, 0) <= position)):
        found += _holdings(
            Stretch._make((Place(position, supplier[0]), *supplier, None, None)), run_id, kinds
        )
    return found


def _last_run(actor: Actor, position: Any) -> Any:
    """Null if the supplier had published nothing by then, or is not visible."""
    own = select(Publication.run_id).where(Publication.supplier_id == Supplier.id, Publication.id <= position)
    own = own.where(*access.visible(actor, Supplier.id))
    return own.order_by(Publication.id.desc()).limit(1).scalar_subquery()


def _holdings(head: Stretch, run_id: int | None, kinds: list[Kind]) -> list[Stretch]:
    return [
        head._replace(start=head.start._replace(step=_STEPS[kind]), run_id=run_id, kind=kind)
        for kind in kinds
        if run_id
    ]
