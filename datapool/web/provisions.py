"""The list of provisions, and each one's report."""

from typing import Any, Literal

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import list_suppliers
from datapool.database import now
from datapool.provisions import queries
from datapool.provisions.lane import LAPSE_AFTER
from datapool.provisions.models import Provision, State
from datapool.provisions.review import LATEST_PUBLICATION, MAX_REASON_LENGTH
from datapool.provisions.summary import OUTCOMES
from datapool.records.model import Kind
from datapool.reports.changes import changes as changed_records
from datapool.reports.reviews import reviews
from datapool.reports.statistics import fill_rates
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Cursor, Text, read
from datapool.web.stages import activity, has_report, steps

blueprint = Blueprint("provisions", __name__, url_prefix="/provisions")

PAGE_SIZE = 25


class ListFilters(msgspec.Struct):
    supplier: Text | None = None
    state: State | None = None
    cursor: Cursor = 0


class StatisticsOptions(msgspec.Struct):
    all_fields: bool = False


class ChangeFilters(msgspec.Struct):
    kind: Kind | None = None
    change: Literal["new", "changed", "expired", "removed"] | None = None
    field: Text | None = None
    q: Text | None = None
    cursor: Cursor = 0


@blueprint.get("")
def index() -> str:
    filters = read(ListFilters, request.args)
    page, cursor = find_page(filters, PAGE_SIZE)
    return render_template(
        "provisions/index.html",
        provisions=page,
        cursor=cursor,
        filters=filters,
        states=list(State),
        suppliers=list_suppliers(the_pool(), the_actor()),
    )


def find_page(filters: ListFilters, limit: int) -> tuple[list[Provision], int | None]:
    """The provisions, and the cursor of the next page if there is one."""
    found = queries.list_provisions(
        the_pool(),
        the_actor(),
        supplier=filters.supplier,
        states=[filters.state] if filters.state else [],
        before=filters.cursor or None,
        limit=limit + 1,
    )
    return list(found[:limit]), found[limit - 1].id if len(found) > limit else None


@blueprint.get("/<int:provision_id>")
def statistics(provision_id: int) -> str:
    provision = _provision(provision_id)
    if not has_report(provision):
        return _tab("history", provision)
    rates = {kind: fill_rates(provision.summary, kind) for kind in OUTCOMES}
    return _tab("statistics", provision, fill_rates=rates, options=read(StatisticsOptions, request.args))


@blueprint.get("/<int:provision_id>/review")
def review(provision_id: int) -> ResponseReturnValue:
    provision = _provision(provision_id)
    if not has_report(provision):
        return redirect(url_for(".statistics", provision_id=provision_id))
    return _tab("review", provision, reviews=reviews(the_pool(), provision))


@blueprint.get("/<int:provision_id>/changes")
def changes(provision_id: int) -> ResponseReturnValue:
    provision, filters = _provision(provision_id), read(ChangeFilters, request.args)
    if not has_report(provision):
        return redirect(url_for(".statistics", provision_id=provision_id))
    page = changed_records(
        the_pool(),
        provision,
        kind=filters.kind,
        change=filters.change,
        field=filters.field,
        q=filters.q,
        after=filters.cursor,
    )
    fields = sorted({field for kind in OUTCOMES for field in provision.summary.of(kind).changed_fields})
    return _tab("changes", provision, page=page, filters=filters, fields=fields)


@blueprint.get("/<int:provision_id>/history")
def history(provision_id: int) -> str:
    return _tab("history", _provision(provision_id))


@blueprint.get("/<int:provision_id>/progress")
def progress(provision_id: int) -> dict[str, Any]:
    """The page polls this, and loads itself anew when the state changes or another provision is ahead."""
    provision = _provision(provision_id)
    return {"state": provision.state, "activity": msgspec.to_builtins(activity(the_pool(), provision))}


@blueprint.get("/<int:provision_id>/file")
def download(provision_id: int) -> Response:
    provision = _provision(provision_id)
    path = queries.uploaded_file(the_pool(), provision)
    return send_file(path, "application/octet-stream", as_attachment=True, download_name=provision.file_name)


def _provision(provision_id: int) -> Provision:
    return queries.get_provision(the_pool(), the_actor(), provision_id)


def _tab(name: str, provision: Provision, **content: Any) -> str:
    events = queries.history(the_pool(), provision)
    return render_template(
        f"provisions/{name}.html",
        tab=name,
        provision=provision,
        events=events,
        steps=steps(provision, events),
        has_report=has_report(provision),
        activity=activity(the_pool(), provision),
        failures=reviews(the_pool(), provision) if provision.state == State.failed else [],
        lapses_at=provision.state_since + LAPSE_AFTER,
        publishable=(now(), now() + LATEST_PUBLICATION),
        longest_reason=MAX_REASON_LENGTH,
        **content,
    )
