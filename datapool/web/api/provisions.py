"""Following a provision: its state, its findings and its questions."""

from typing import Annotated, Any

import msgspec
from flask import Response
from msgspec.structs import asdict
from werkzeug.exceptions import BadRequest

from datapool.provisions.models import Provision
from datapool.provisions.queries import get_provision, with_details
from datapool.provisions.review import require_current
from datapool.reports.questions import questions as asked_questions
from datapool.reports.reviews import CURSOR_PATTERN, findings_page
from datapool.reports.status import ProvisionStatus, provision_status
from datapool.validators.framework import CHECKS, Answer, Finding, Severity
from datapool.web.api.base import DEFAULT_LIMIT, Limit, blueprint, json_list, json_response
from datapool.web.api.operations import Listing, operation
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text
from datapool.web.provisions import ListFilters, find_page

EXAMPLES = 5


class ProvisionFilters(ListFilters):
    limit: Limit = DEFAULT_LIMIT


class FindingFilters(msgspec.Struct):
    check: Text | None = None
    limit: Limit = DEFAULT_LIMIT
    # The run, the check, and where among its findings to go on.
    cursor: Annotated[str, msgspec.Meta(pattern=rf"^[0-9]{{1,9}}\.[\w-]+\.({CURSOR_PATTERN[1:-1]})?$")] = ""


class Example(msgspec.Struct):
    """A finding that a question is about."""

    check: str
    severity: Severity
    message: str
    key: str | None
    field: str | None
    value: str | None
    line: int | None
    file: str | None
    remedy: str


class ListedFinding(Example):
    """One breach of a check. It is `known` if a published report had it too."""

    known: bool


class Question(msgspec.Struct):
    check: str
    run: int | None
    title: str
    choices: dict[str, str]
    records: int
    open: bool
    answer: Answer | None
    examples: list[Example]


@blueprint.get("/provisions")
@operation(Listing[ProvisionStatus])
def provisions(query: ProvisionFilters) -> Response:
    """Provisions, the newest first."""
    page, cursor = find_page(query, query.limit)
    return json_list(map(_status, page), cursor)


@blueprint.get("/provisions/<int:provision_id>")
@operation(ProvisionStatus)
def provision(provision_id: int) -> Response:
    """A provision's state and counts."""
    return status_of(provision_id)


@blueprint.get("/provisions/<int:provision_id>/findings")
@operation(Listing[ListedFinding])
def findings(provision_id: int, query: FindingFilters) -> Response:
    """What the checks found in a provision."""
    found = with_details(get_provision(the_pool(), the_actor(), provision_id))
    if query.check and query.check not in CHECKS:
        raise BadRequest(f"There is no check {query.check}.")
    run, first, start = (query.cursor or "..").split(".")
    require_current(found, int(run) if run else None)
    counted = found.summary.findings.keys() | found.summary.questions.keys()
    codes = sorted(code for code in counted if code >= first and query.check in (None, code))
    items: list[bytes] = []
    number = found.run.number if found.run else 0
    for code in codes:
        if len(items) == query.limit:
            return json_list(items, f"{number}.{code}.")
        page = findings_page(
            the_pool(), found, code, start if code == first else None, query.limit - len(items)
        )
        items += [msgspec.json.encode(ListedFinding(**_worded(one), known=known)) for one, known in page.rows]
        if page.next:
            return json_list(items, f"{number}.{code}.{page.next}")
    return json_list(items, None)


@blueprint.get("/provisions/<int:provision_id>/questions")
@operation(Listing[Question])
def questions(provision_id: int) -> Response:
    """What a provision asks its uploader. The records that a question affects are its findings."""
    found = with_details(get_provision(the_pool(), the_actor(), provision_id))
    items = (
        Question(
            check=asked.check.code,
            run=found.run.number if found.run else None,
            title=asked.check.title,
            choices=dict(asked.check.choices),
            records=asked.total,
            open=asked.is_open,
            answer=asked.answer,
            examples=[Example(**_worded(one)) for one in asked.examples],
        )
        for asked in asked_questions(the_pool(), found, EXAMPLES)
    )
    return json_list(map(msgspec.json.encode, items), None)


def status_of(provision_id: int) -> Response:
    return json_response(_status(get_provision(the_pool(), the_actor(), provision_id)))


def _status(provision: Provision) -> bytes:
    return msgspec.json.encode(provision_status(the_pool(), provision))


def _worded(finding: Finding) -> dict[str, Any]:
    return asdict(finding) | {"message": str(finding.message), "remedy": CHECKS[finding.check].remedy}
