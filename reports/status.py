"""A provision as JSON, for the API and the command line."""

from datetime import datetime
from typing import Any, TypedDict

from msgspec.structs import asdict

from datapool.formats.delivery import ProvisionType
from datapool.pool import Pool
from datapool.provisions.answers import given_answers, open_questions
from datapool.provisions.dry_run import DryRun
from datapool.provisions.models import Provision, State
from datapool.provisions.queries import waits_for
from datapool.validators.framework import Answer


class OpenQuestion(TypedDict):
    check: str
    choices: list[str]
    records: int


class GivenTick(TypedDict):
    by: str
    at: datetime


class ProvisionStatus(TypedDict):
    id: int
    state: State
    type: ProvisionType | None
    supplier: str
    channel: str
    file_name: str | None
    format: str | None
    restores: int | None
    run: int | None
    products: dict[str, int]
    articles: dict[str, int]
    findings: dict[str, int]
    questions: list[OpenQuestion]
    answers: dict[str, Answer]
    checks_not_run: list[str]
    not_automatic_because: str | None
    ticks: dict[str, GivenTick]
    progress: dict[str, Any] | None
    waits_for: list[int]
    reason: str | None
    created_at: datetime
    state_since: datetime
    publish_at: datetime | None
    pruned_at: datetime | None
    url: str


def provision_status(pool: Pool, provision: Provision) -> ProvisionStatus:
    summary, run = provision.summary, provision.run
    return {
        "id": provision.id,
        "state": provision.state,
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
        "not_automatic_because": str(summary.held_because) if summary.held_because else None,
        "ticks": {tick.subject: {"by": tick.by, "at": tick.at} for tick in run.ticks} if run else {},
        "progress": provision.progress,
        "waits_for": [other.id for other in waits_for(pool, provision)],
        "reason": provision.reason,
        "created_at": provision.created_at,
        "state_since": provision.state_since,
        "publish_at": provision.publish_at,
        "pruned_at": provision.pruned_at,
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
