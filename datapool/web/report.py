"""A provision's report, a tab a page."""

from tempfile import TemporaryFile
from typing import Annotated, Any, Literal

import msgspec
from flask import Blueprint, Response, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from datapool.errors import Conflict
from datapool.exports.formats import FORMATS
from datapool.phrases import say
from datapool.provisions import queries
from datapool.provisions.attributes import attributes_by_code
from datapool.provisions.models import State
from datapool.provisions.summary import OUTCOMES
from datapool.records.model import Kind
from datapool.reference import Reference
from datapool.reports import charts, reviews
from datapool.reports.audience import audience
from datapool.reports.changes import changes as changed_records
from datapool.reports.quality import quality, trend
from datapool.reports.statistics import fill_rates
from datapool.reports.workbook import write_findings
from datapool.translations import tell
from datapool.web import questions
from datapool.web.context import the_pool
from datapool.web.parameters import Cursor, Text, read
from datapool.web.stages import activity, has_report
from datapool.web.stored_files import send_stored
from datapool.web.tabs import render_tab, the_provision

blueprint = Blueprint("report", __name__, url_prefix="/provisions/<int:provision_id>")


class StatisticsOptions(msgspec.Struct):
    all_fields: bool = False


class ReviewOptions(msgspec.Struct):
    check: Text | None = None
    cursor: Annotated[str, msgspec.Meta(pattern=reviews.CURSOR_PATTERN)] | None = None


class ChangeFilters(msgspec.Struct):
    kind: Kind | None = None
    change: Literal["new", "changed", "expired", "removed"] | None = None
    field: Text | None = None
    q: Text | None = None
    cursor: Cursor = 0


@blueprint.get("")
def show(provision_id: int) -> str:
    waiting = the_provision(provision_id).state == State.waiting
    return questions.show(provision_id) if waiting else statistics(provision_id)


@blueprint.get("/statistics")
def statistics(provision_id: int) -> str:
    provision = the_provision(provision_id)
    if not has_report(provision):
        return render_tab("history", provision)
    summary, attributes = provision.summary, attributes_by_code(the_pool(), provision.supplier.code)
    return render_tab(
        "statistics",
        provision,
        fill_rates={kind: fill_rates(summary, kind, attributes) for kind in OUTCOMES},
        options=read(StatisticsOptions, request.args),
        audience=audience(the_pool(), provision),
        quality=quality(summary) if provision.file_key else None,
        trend=trend(the_pool(), provision),
        price_spread=charts.price_spread(summary),
        etim_classes=charts.etim_completeness(summary, Reference(the_pool().store)),
    )


@blueprint.get("/review")
def review(provision_id: int) -> ResponseReturnValue:
    provision, options = queries.with_details(the_provision(provision_id)), read(ReviewOptions, request.args)
    if not has_report(provision):
        return redirect(url_for(".show", provision_id=provision_id))
    if options.check not in provision.summary.findings:
        shown = reviews.share_of_page(len(provision.summary.findings))
        return render_tab("review", provision, reviews=reviews.reviews(the_pool(), provision, shown))
    one = reviews.review_of(provision.summary, options.check or "", [])
    page = reviews.findings_page(the_pool(), provision, one.check.code, options.cursor)
    return render_tab("messages", provision, review=one, page=page)


@blueprint.get("/findings.xlsx")
def workbook(provision_id: int) -> Response:
    provision = queries.with_details(the_provision(provision_id))
    if not (provision.run and provision.run.finished_at):
        raise Conflict(say("Provision {id} has no report yet.", id=provision_id))
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_findings(the_pool(), provision, file)
    file.seek(0)
    name = tell("provision-{id}-findings.xlsx", id=provision_id)
    return send_file(file, FORMATS["xlsx"].media_type, as_attachment=True, download_name=name)


@blueprint.get("/changes")
def changes(provision_id: int) -> ResponseReturnValue:
    provision, filters = queries.with_details(the_provision(provision_id)), read(ChangeFilters, request.args)
    if not has_report(provision):
        return redirect(url_for(".show", provision_id=provision_id))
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
    attributes = attributes_by_code(the_pool(), provision.supplier.code)
    return render_tab("changes", provision, page=page, filters=filters, fields=fields, attributes=attributes)


@blueprint.get("/history")
def history(provision_id: int) -> str:
    return render_tab("history", the_provision(provision_id))


@blueprint.get("/progress")
def progress(provision_id: int) -> dict[str, Any]:
    """The page polls this, and loads itself anew when the state changes or another provision is ahead."""
    provision = the_provision(provision_id)
    return {"state": provision.state, "activity": msgspec.to_builtins(activity(the_pool(), provision))}


@blueprint.get("/file")
def download(provision_id: int) -> Response:
    provision = the_provision(provision_id)
    return send_stored(queries.uploaded_file(provision), "application/octet-stream", provision.file_name)
