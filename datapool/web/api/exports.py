"""Exports, their log, and saved selections."""

from datetime import datetime

import msgspec
from flask import Response

from datapool.exports import log, saved
from datapool.exports.downloads import Download, checked
from datapool.exports.selections import FormatName, Name, Selection
from datapool.web import exports as pages
from datapool.web.api.base import Body, blueprint, json_as, json_list, json_response
from datapool.web.api.operations import Listing, operation
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import LongText, listed


class ExportParameters(msgspec.Struct):
    format: FormatName = "jsonl"
    supplier: LongText | None = None
    brand: LongText | None = None
    etim_class: LongText | None = None
    discount_group: LongText | None = None
    clean_set: bool = False


class Export(msgspec.Struct):
    id: int
    selection_id: int | None
    file_name: str
    made_by: str
    made_at: datetime
    cursor: str
    state: str
    records_left_out: int
    values_altered: int


class NamedSelection(Body):
    name: Name
    selection: Selection


class SavedSelection(NamedSelection):
    id: int


@blueprint.get("/export")
@operation(bytes)
def export(query: ExportParameters) -> Response:
    """A file of all the records that match, from one snapshot.

    The filters take lists with commas. The header `Datapool-Cursor` is where the change feed goes on, and
    `Link` names the export in the log. BMEcat and xChange come as a ZIP archive with a file for each
    supplier, unless you name exactly one.
    """
    filters = (query.supplier, query.brand, query.etim_class, query.discount_group)
    given = dict(
        zip(("suppliers", "brands", "classes", "discount_groups"), map(listed, filters), strict=True)
    )
    selection = pages.as_selection({"format": query.format, "clean_set": query.clean_set, **given})
    return pages.as_response(Download(the_pool(), the_actor(), checked(the_pool(), the_actor(), selection)))


@blueprint.get("/exports")
@operation(Listing[Export])
def exports() -> Response:
    """Your company's last exports, downloaded or sent, the newest first."""
    return json_list((json_as(Export, one) for one in log.list_exports(the_pool(), the_actor())), None)


@blueprint.get("/exports/<int:export_id>")
@operation(Export)
def export_by_id(export_id: int) -> Response:
    """One export: its cursor, whether it finished, and how much it had to leave out or alter."""
    return json_response(json_as(Export, log.get_export(the_pool(), the_actor(), export_id)))


@blueprint.get("/exports/<int:export_id>/losses")
@operation(bytes)
def export_losses(export_id: int) -> Response:
    """As CSV, each record and value that an export had to leave out, cut or round."""
    return pages.losses(export_id)


@blueprint.get("/selections")
@operation(Listing[SavedSelection])
def selections() -> Response:
    """Your company's saved selections."""
    return json_list(
        (json_as(SavedSelection, one) for one in saved.list_selections(the_pool(), the_actor())), None
    )


@blueprint.post("/selections")
@operation(SavedSelection, 201)
def add_selection(body: NamedSelection) -> Response:
    """Save a selection. Its schedule is set on its page."""
    added = saved.add_selection(the_pool(), the_actor(), body.name, body.selection)
    return json_response(json_as(SavedSelection, added), 201)


@blueprint.post("/selections/<int:selection_id>")
@operation(SavedSelection)
def change_selection(selection_id: int, body: NamedSelection) -> Response:
    """Replace a saved selection."""
    saved.change_selection(the_pool(), the_actor(), selection_id, body.name, body.selection)
    return json_response(json_as(SavedSelection, saved.get_selection(the_pool(), the_actor(), selection_id)))


@blueprint.post("/selections/<int:selection_id>/delete")
@operation(None, 204)
def delete_selection(selection_id: int) -> Response:
    """Delete a saved selection, with its schedule."""
    saved.delete_selection(the_pool(), the_actor(), selection_id)
    return Response(status=204)


@blueprint.get("/selections/<int:selection_id>/export")
@operation(bytes)
def export_selection(selection_id: int) -> Response:
    """A file of all the records in a saved selection, with the headers of `/export`."""
    found = saved.get_selection(the_pool(), the_actor(), selection_id)
    return pages.as_response(Download(the_pool(), the_actor(), found.selection, found))
