"""Fault reports."""

from datetime import datetime
from typing import Annotated

import msgspec
from flask import Response

from datapool.consumers import faults
from datapool.consumers.faults import Fault, FaultState
from datapool.records.model import Kind
from datapool.web.api.base import DEFAULT_LIMIT, Body, Limit, blueprint, json_list, json_response
from datapool.web.api.operations import Listing, operation
from datapool.web.context import the_actor, the_pool
from datapool.web.faults import FaultFilters
from datapool.web.parameters import PoolId

Remark = Annotated[str, msgspec.Meta(max_length=faults.MAX_TEXT_LENGTH)]


class FaultListFilters(FaultFilters):
    record_id: PoolId | None = None
    limit: Limit = DEFAULT_LIMIT


class NewFault(Body):
    record_id: PoolId
    text: Remark


class Resolution(Body):
    answer: Remark = ""


class FaultReport(msgspec.Struct):
    id: int
    state: FaultState
    supplier: str
    kind: Kind
    record_id: int
    number: str | None
    consumer: str
    email: str | None
    text: str
    created_at: datetime
    resolved_at: datetime | None
    answer: str | None


@blueprint.get("/faults")
@operation(Listing[FaultReport])
def list_faults(query: FaultListFilters) -> Response:
    """Fault reports, the newest first: those on a supplier's records, or a consumer's own."""
    page = faults.find_faults(
        the_pool(), the_actor(), query.cursor, query.limit, query.state, query.supplier, query.record_id
    )
    return json_list(map(_report, page.items), page.next)


@blueprint.post("/faults")
@operation(FaultReport, 201)
def report_fault(body: NewFault) -> Response:
    """As a consumer, tell a supplier what is wrong with one of its records."""
    return json_response(
        _report(faults.report_fault(the_pool(), the_actor(), body.record_id, body.text)), 201
    )


@blueprint.post("/faults/<int:fault_id>/resolve")
@operation(FaultReport)
def resolve_fault(fault_id: int, body: Resolution) -> Response:
    """As its supplier, say that a fault has been dealt with."""
    return json_response(_report(faults.resolve_fault(the_pool(), the_actor(), fault_id, body.answer)))


def _report(fault: Fault) -> bytes:
    fields = {name: getattr(fault, name) for name in FaultReport.__struct_fields__}
    return msgspec.json.encode(fields | {"supplier": fault.supplier.code, "consumer": fault.consumer.name})
