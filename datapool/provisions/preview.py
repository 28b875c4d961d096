"""The first records that a transfer plan makes of a file, before the plan is saved."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from datapool.accounts.actors import Actor
from datapool.accounts.models import Channel, Supplier
from datapool.errors import NotFound
from datapool.plans.model import TransferPlan
from datapool.plans.opening import open_upload
from datapool.pool import Connections, Pool
from datapool.provisions.dry_run import checked
from datapool.provisions.planning import planning_for
from datapool.provisions.preferences import rules_for
from datapool.records.model import Article, Product
from datapool.validators.framework import Finding, refuses
from datapool.validators.package import check_package

# Filters may pass over the first rows, so more are cut than are shown.
ROWS_A_RECORD = 20


class Previewed(NamedTuple):
    """With only what the plan sets."""

    line: int
    number: str | None
    article: Article | None
    product: Product | None
    findings: list[Finding]

    @property
    def refused(self) -> bool:
        return refuses(self.findings)


class Preview(NamedTuple):
    records: list[Previewed]
    # About the file as a whole.
    findings: list[Finding]


def preview(
    pool: Pool, actor: Actor, channel_id: int, transfer_plan: TransferPlan, path: Path, limit: int
) -> Preview:
    """`limit` is for each kind of record. Raises `UnreadableFile`, also for a plan that cannot run."""
    with closing(Connections(pool)) as connections:
        with pool.transaction() as session:
            channel = session.get(Channel, channel_id)
            if not channel or not actor.speaks_for(channel.supplier_id):
                raise NotFound("There is no such channel.")
            planning = planning_for(pool, session, channel, connections.own)
            rules = rules_for(pool, session, session.get_one(Supplier, channel.supplier_id))
        planning = replace(planning, transfer_plan=transfer_plan, limit=limit * ROWS_A_RECORD)
        # It runs within a request, which must not fork.
        with open_upload(path, msgspec.structs.replace(pool.settings, cores=1), planning) as delivery:
            records = []
            for kind in (None, "product", "article"):
                pieces = [piece for piece in delivery.pieces if piece.kind == kind][: planning.limit]
                records += [
                    Previewed(
                        entry.line,
                        entry.key,
                        entry.article.record if entry.article else None,
                        entry.product.record if entry.product else None,
                        found,
                    )
                    for _, entry, found in checked(delivery, pieces, rules)[:limit]
                ]
            return Preview(records, list(check_package({}, delivery.flaws, {})))
