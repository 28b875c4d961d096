"""Traces: all of them, one in full, and the Channels section of a record's page."""

import msgspec
from flask import Blueprint, render_template, request

from datapool.accounts.companies import list_suppliers
from datapool.consumers.catalogue import Published
from datapool.provisions.attributes import attributes_by_code
from datapool.records.attributes import Attribute
from datapool.reports.traces.detail import trace_detail
from datapool.reports.traces.overview import Filters, channel_names, find_traces
from datapool.reports.traces.record import Lineage, lineage_of
from datapool.reports.traces.rows import STATES, shown_key
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Cursor, LongText, read

blueprint = Blueprint("traces", __name__, url_prefix="/traces")
blueprint.add_app_template_filter(shown_key)


class Which(msgspec.Struct):
    record: Cursor | None = None
    key: LongText | None = None


@blueprint.app_template_global()
def traces_section(published: Published) -> tuple[Lineage, list[Attribute]]:
    lineage = lineage_of(the_pool(), the_actor(), published.id)
    return lineage, attributes_by_code(the_pool(), published.supplier)


@blueprint.get("")
def index() -> str:
    filters = read(Filters, request.args)
    page = find_traces(the_pool(), the_actor(), filters)
    return render_template(
        "traces/index.html",
        page=page,
        filters=filters,
        states=STATES,
        channels=channel_names(the_pool(), the_actor(), filters.supplier),
        suppliers=list_suppliers(the_pool(), the_actor()),
        attributes={
            code: attributes_by_code(the_pool(), code) for code in {one.origin.supplier for one in page.items}
        },
    )


@blueprint.get("/<int:provision_id>")
def show(provision_id: int) -> str:
    which = read(Which, request.args)
    detail = trace_detail(the_pool(), the_actor(), provision_id, which.record, which.key)
    return render_template("traces/trace.html", **detail._asdict())
