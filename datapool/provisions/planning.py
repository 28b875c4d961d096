"""What a channel's transfer plan gets to know: the supplier's attributes, and its records in MASTER."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, LiteralString

from psycopg import Connection
from sqlalchemy.orm import Session

from datapool.accounts.models import Channel
from datapool.master.look_ups import world_of
from datapool.plans.deliveries import Planning
from datapool.plans.master import Held, Identifier, Master, NoMaster
from datapool.pool import Pool
from datapool.provisions import earlier
from datapool.provisions.attributes import attributes_of
from datapool.provisions.plans import version_in_force
from datapool.records.model import EXPIRED, Kind

_HELD: LiteralString = """
    r.id, r.number, r.gtin, NOT r.removed AND (r.kind = 'article' OR r.status_code <> %(expired)s),
    r.kind = 'article' AND r.status_code = %(expired)s AND r.channel_id = %(channel)s
"""
_IDENTITY: LiteralString = "(SELECT identity FROM versions WHERE (run_id, record_id) = (r.run_id, r.id))"
# `+ 0` keeps the planner on the identifier's index while it knows nothing of a new supplier.
_OWN: LiteralString = "AND r.supplier_id + 0 = %(supplier)s AND r.kind = %(kind)s"


def planning_for(
    pool: Pool, session: Session, channel: Channel, connection: Callable[[], Connection[Any]]
) -> Planning:
    supplier_id, version = channel.supplier_id, version_in_force(session, channel.id)
    world = world_of(connection, supplier_id, pool.settings.today(), attributes_of(session, supplier_id))
    has_master = earlier.last_published_run(session, supplier_id)
    master: Master = _Stored(connection, supplier_id, channel.id) if has_master else NoMaster()
    return Planning(world, version.transfer_plan if version else None, master)


@dataclass
class _Stored:
    connection: Callable[[], Connection[Any]]
    supplier_id: int
    channel_id: int

    def mapped(self, kind: Kind, keys: Collection[str]) -> dict[str, Held]:
        query = f"""
            SELECT m.key, {_HELD}, {_IDENTITY if kind == "product" else "NULL"}
            FROM channel_mappings m JOIN records r ON r.id = coalesce(m.article_id, m.product_id)
            WHERE m.channel_id = %(channel)s AND m.key = ANY(%(sought)b::text[]) AND r.kind = %(kind)s
        """
        return {key: Held(*rest) for key, *rest in self._rows(query, kind, keys)}

    def having(self, kind: Kind, identifier: Identifier, sought: Collection[str]) -> dict[str, list[Held]]:
        column: LiteralString = "gtin" if identifier == "gtin" else "number"
        if kind == "article" and identifier != "manufacturer_number":
            query = f"""
                SELECT r.{column}, {_HELD} FROM records r WHERE r.{column} = ANY(%(sought)b::text[]) {_OWN}
            """
        else:
            query = f"""
                SELECT p.{column}, {_HELD}, v.identity, v.document::json->>'manufacturer'
                FROM records p JOIN versions v ON (v.run_id, v.record_id) = (p.run_id, p.id)
                JOIN records r ON p.id = r.{"product_id" if kind == "article" else "id"}
                WHERE p.{column} = ANY(%(sought)b::text[]) AND p.kind = 'product' {_OWN}
            """
        found: dict[str, list[Held]] = {}
        for name, *rest in self._rows(query + " ORDER BY 5 DESC, r.run_id DESC, r.id", kind, sought):
            found.setdefault(name, []).append(Held(*rest))
        return found

    def _rows(self, query: LiteralString, kind: Kind, sought: Collection[str]) -> list[tuple[Any, ...]]:
        names = {"supplier": self.supplier_id, "channel": self.channel_id, "expired": EXPIRED, "kind": kind}
        if not sought:
            return []
        return self.connection().execute(query, names | {"sought": list(sought)}, binary=True).fetchall()
