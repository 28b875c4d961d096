"""A provision as JSON, for the API and the command line."""

from typing import Any

from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.queries import waits_for


def provision_status(pool: Pool, provision: Provision) -> dict[str, Any]:
    summary, run = provision.summary, provision.run
    return {
        "id": provision.id,
        "state": provision.state.value,
        "type": provision.type,
        "supplier": provision.supplier.code,
        "channel": provision.channel.name,
        "file_name": provision.file_name,
        "format": provision.format,
        "restores": provision.restores_id,
        "run": run.number if run else None,
        "products": summary.outcomes("product"),
        "articles": summary.outcomes("article"),
        "findings": dict(sorted(summary.findings.items())),
        "questions": [],
        "ticks": {tick.subject: {"by": tick.by, "at": tick.at} for tick in run.ticks} if run else {},
        "progress": provision.progress,
        "waits_for": [other.id for other in waits_for(pool, provision)],
        "reason": provision.reason,
        "created_at": provision.created_at,
        "state_since": provision.state_since,
        "publish_at": provision.publish_at,
        "url": report_url(pool, provision),
    }


def report_url(pool: Pool, provision: Provision) -> str:
    return f"{pool.settings.url}/provisions/{provision.id}"
