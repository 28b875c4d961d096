"""Following a provision: its state, its findings and its questions."""

from typing import Annotated, Any

import msgspec
from flask import Response
from msgspec.structs import asdict
from werkzeug.exceptions import BadRequest

from datapool.provisions.models import Provision
from datapool.provisions.queries import get_provision
from datapool.provisions.review import require_current
from datapool.reports.questions import questions as asked_questions
from datapool.reports.reviews import CURSOR_PATTERN, findings_page
from datapool.reports.status import provision_status
from datapool.validators.framework import CHECKS, Finding
from datapool.web.api.base import DEFAULT_LIMIT, Limit, NoParameters, blueprint, json_list, json_response
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text, read_exactly
from datapool.web.provisions import ListFilters, find_page

EXAMPLES = 5


class ProvisionFilters(ListFilters):
    limit: Limit = DEFAULT_LIMIT


class FindingFilters(msgspec.Struct):
    check: Text | None = None
    limit: Limit = DEFAULT_LIMIT
    # The run, the check, and where among its findings to go on.
    cursor: Annotated[str, msgspec.Meta(pattern=rf"^[0-9]{{1,9}}\.[\w-]+\.({CURSOR_PATTERN[1:-1]})?$")] = ""


@blueprint.get("/provisions")
def provisions() -> Response:
    filters = read_exactly(ProvisionFilters)
    page, cursor = find_page(filters, filters.limit)
    return json_list(map(_status, page), cursor)


@blueprint.get("/provisions/<int:provision_id>")
def provision(provision_id: int) -> Response:
    read_exactly(NoParameters)
    return status_of(provision_id)


@blueprint.get("/provisions/<int:provision_id>/findings")
def findings(provision_id: int) -> Response:
    filters, found = read_exactly(FindingFilters), get_provision(the_pool(), the_actor(), provision_id)
    if filters.check and filters.check not in CHECKS:
        raise BadRequest(f"There is no check {filters.check}.")
    run, first, start = (filters.cursor or "..").split(".")
    require_current(found, int(run) if run else None)
    counted = found.summary.findings.keys() | found.summary.questions.keys()
    codes = sorted(code for code in counted if code >= first and filters.check in (None, code))
    items: list[bytes] = []
    number = found.run.number if found.run else 0
    for code in codes:
        if len(items) == filters.limit:
            return json_list(items, f"{number}.{code}.")
        page = findings_page(
            the_pool(), found, code, start if code == first else None, filters.limit - len(items)
        )
        items += [msgspec.json.encode(_finding(one) | {"known": known}) for one, known in page.rows]
        if page.next:
            return json_list(items, f"{number}.{code}.{page.next}")
    return json_list(items, None)


@blueprint.get("/provisions/<int:provision_id>/questions")
def questions(provision_id: int) -> Response:
    """There are only a few kinds. The records that one affects are its findings."""
    read_exactly(NoParameters)
    found = get_provision(the_pool(), the_actor(), provision_id)
    items = (
        {
            "check": asked.check.code,
            "run": found.run and found.run.number,
            "title": asked.check.title,
            "choices": dict(asked.check.choices),
            "records": asked.total,
            "open": asked.is_open,
            "answer": asked.answer,
            "examples": list(map(_finding, asked.examples)),
        }
        for asked in asked_questions(the_pool(), found, EXAMPLES)
    )
    return json_list(map(msgspec.json.encode, items), None)


def status_of(provision_id: int) -> Response:
    return json_response(_status(get_provision(the_pool(), the_actor(), provision_id)))


def _status(provision: Provision) -> bytes:
    return msgspec.json.encode(provision_status(the_pool(), provision))


def _finding(finding: Finding) -> dict[str, Any]:
    return asdict(finding) | {"message": str(finding.message), "remedy": CHECKS[finding.check].remedy}
