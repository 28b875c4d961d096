"""The `reports` folder. Its files are written from the database whenever they are asked for."""

import re
from typing import NamedTuple

import msgspec

from datapool.accounts.actors import Actor
from datapool.errors import NotFound
from datapool.pool import Pool
from datapool.provisions import queries
from datapool.provisions.models import Provision
from datapool.reports.emails import present_report
from datapool.reports.status import provision_status

# Older ones can still be fetched by name.
LISTED_PROVISIONS = 50
_FORMS = ("html", "json")
_NAME = re.compile(r"(?:latest|(?P<id>[0-9]{1,10})-.*)\.(?P<form>html|json)")


class Report(NamedTuple):
    name: str
    content: bytes
    modified: float


def list_reports(pool: Pool, actor: Actor) -> list[Report]:
    provisions = queries.list_provisions(pool, actor, limit=LISTED_PROVISIONS)
    reports = [_write(pool, provision, form) for provision in provisions for form in _FORMS]
    latest = [report._replace(name=f"latest.{form}") for report, form in zip(reports, _FORMS, strict=False)]
    return reports + latest


def find_report(pool: Pool, actor: Actor, name: str) -> Report:
    asked = _NAME.fullmatch(name)
    provision = _provision(pool, actor, asked["id"]) if asked else None
    if asked and provision:
        report = _write(pool, provision, asked["form"])
        if name in (report.name, f"latest.{asked['form']}"):
            return report._replace(name=name)
    raise NotFound("There is no such report.")


def _provision(pool: Pool, actor: Actor, number: str | None) -> Provision | None:
    """Without a number, the latest."""
    if not number:
        return next(iter(queries.list_provisions(pool, actor, limit=1)), None)
    try:
        return queries.get_provision(pool, actor, int(number))
    except NotFound:
        return None


def _write(pool: Pool, provision: Provision, form: str) -> Report:
    if form == "html":
        content = present_report(pool, provision).encode()
    else:
        content = msgspec.json.format(msgspec.json.encode(provision_status(pool, provision))) + b"\n"
    return Report(f"{provision.id}-{provision.title}.{form}", content, provision.state_since.timestamp())
