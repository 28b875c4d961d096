"""A provision as JSON, for the API and the command line."""

from typing import Any

from msgspec.structs import asdict

from datapool.pool import Pool
from datapool.provisions.answers import given_answers, open_questions
from datapool.provisions.dry_run import DryRun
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
        "questions": [
            {"check": check.code, "choices": list(check.choices), "records": summary.questions[check.code]}
            for check in open_questions(summary, provision.answers)
        ],
        "answers": summary.answers | given_answers(provision),
        "checks_not_run": summary.not_run,
        "not_automatic_because": summary.held_because and str(summary.held_because),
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


def dry_run_status(result: DryRun) -> dict[str, Any]:
    messages = (finding for findings in result.findings.values() for finding in findings)
    return {
        "format": result.format,
        "type": result.type,
        "records": result.records,
        "refused": result.refused,
        "findings": dict(sorted(result.counts.items())),
        "checks_not_run": result.not_run,
        "messages": [asdict(finding) | {"message": str(finding.message)} for finding in messages],
    }
