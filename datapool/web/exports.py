"""Downloading an export, the log of exports, and the template."""

import io
from typing import Annotated, Any

import msgspec
from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import get_supplier
from datapool.consumers.catalogue import visible_suppliers
from datapool.errors import PoolError
from datapool.exports import log, saved
from datapool.exports.downloads import Download, checked
from datapool.exports.formats import FORMATS
from datapool.exports.selections import Selection
from datapool.exports.tables.rows import columns_named, offered_columns
from datapool.exports.tables.xlsx import write_template
from datapool.provisions.attributes import attributes_by_code
from datapool.records import values
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Text, read

blueprint = Blueprint("exports", __name__)


class TemplateChoice(msgspec.Struct):
    language: Annotated[str, msgspec.Meta(pattern="^[a-zA-Z]{2,3}$")] = "en"
    supplier: Text | None = None


def form_context() -> dict[str, Any]:
    return {
        "FORMATS": FORMATS,
        "suppliers": visible_suppliers(the_pool(), the_actor()),
        "columns": columns_named(offered_columns()),
    }


def selection_in_form() -> Selection:
    """Its lists have an item on each line, and a column is `source = Heading`."""

    def lines(name: str) -> list[str]:
        return [line for one in request.form.get(name, "").splitlines() if (line := values.line(one))]

    columns = (line.partition("=") for line in lines("columns"))
    given = {name: lines(name) for name in ("brands", "classes", "discount_groups")} | {
        "format": request.form.get("format", "xlsx"),
        "suppliers": request.form.getlist("suppliers"),
        "clean_set": "clean_set" in request.form,
        "columns": [
            {"source": one.strip(), "heading": heading.strip() or None} for one, _, heading in columns
        ],
    }
    return as_selection(given)


def as_selection(given: dict[str, Any]) -> Selection:
    try:
        return msgspec.convert(given, Selection)
    except msgspec.ValidationError as error:
        raise PoolError(f"The selection is not valid. {str(error).replace('$.', '')}.") from None


def as_response(download: Download) -> Response:
    response = Response(download, mimetype=download.format.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=download.export.file_name)
    response.headers["Datapool-Cursor"] = download.export.cursor
    response.headers["Link"] = (
        f'<{url_for("api.export_by_id", export_id=download.export.id)}>; rel="describedby"'
    )
    return response


@blueprint.get("/exports")
def index() -> str:
    return render_template(
        "exports/index.html",
        selections=saved.list_selections(the_pool(), the_actor()),
        exports=log.list_exports(the_pool(), the_actor()),
        **form_context(),
    )


@blueprint.post("/exports")
def download() -> ResponseReturnValue:
    with flashing():
        return as_response(
            Download(the_pool(), the_actor(), checked(the_pool(), the_actor(), selection_in_form()))
        )
    return index(), 422


@blueprint.get("/exports/<int:export_id>/losses")
def losses(export_id: int) -> Response:
    blocks = log.read_losses(the_pool(), the_actor(), export_id)
    response = Response(blocks, mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"losses-{export_id}.csv")
    return response


@blueprint.get("/template.xlsx")
def template() -> Response:
    the_actor().require_uploader()
    choice, file = read(TemplateChoice, request.args), io.BytesIO()
    code = choice.supplier and get_supplier(the_pool(), the_actor(), choice.supplier).code
    write_template(
        file, values.language(choice.language), attributes_by_code(the_pool(), code) if code else []
    )
    file.seek(0)
    return send_file(file, FORMATS["xlsx"].media_type, as_attachment=True, download_name="template.xlsx")
