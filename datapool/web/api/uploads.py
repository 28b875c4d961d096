"""Delivering a file, or a few records. Whatever can be refused without the body is refused before it."""

import re
import shutil
from contextlib import closing
from typing import Annotated, Any, NamedTuple, cast

import msgspec
from flask import Response, request, url_for
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnprocessableEntity

from datapool.accounts.companies import list_suppliers
from datapool.accounts.models import DEFAULT_CHANNEL
from datapool.errors import UnreadableFile
from datapool.formats import partial_json
from datapool.formats.delivery import ProvisionType
from datapool.provisions import intake
from datapool.reports.status import ProvisionStatus
from datapool.storage.uploads import Upload
from datapool.web import uploads
from datapool.web.api.base import blueprint
from datapool.web.api.operations import operation
from datapool.web.api.provisions import status_of
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text

_KEY = re.compile(r"[!-~]{1,200}")
_HEADERS = {
    "Idempotency-Key": Annotated[str, msgspec.Meta(description="A repeat with it gives the same provision.")]
}


class Destination(msgspec.Struct):
    # Only an operator's token must say.
    supplier: Text | None = None
    channel: Text = DEFAULT_CHANNEL
    file_name: Text | None = None


class FileChoices(Destination):
    type: ProvisionType | None = None


class FileForm(msgspec.Struct):
    file: Annotated[str, msgspec.Meta(extra_json_schema={"format": "binary"})]


class PartialRecords(msgspec.Struct):
    """Records as the API gives them. A field that is left out stays, and null clears it."""

    items: list[dict[str, Any]]


class Admitted(NamedTuple):
    supplier: str
    channel: str
    idempotency_key: str | None


@blueprint.post("/provisions")
@operation(
    ProvisionStatus,
    201,
    uploads={"application/octet-stream": bytes, "multipart/form-data": FileForm},
    headers=_HEADERS,
)
def upload_file(query: FileChoices) -> Response:
    """Deliver a file. Only an operator's token must name the `supplier`."""
    admitted, limit = _admit(query), uploads.limit()
    if request.mimetype == "multipart/form-data":
        request.max_content_length = limit.bytes + uploads.FORM_BYTES
        _refuse_past(request.max_content_length, request.content_length, limit.refusal)
        cast(uploads.UploadRequest, request).takes_file = True
        upload, name = uploads.received()
        if request.form:
            raise BadRequest(
                f"Give {next(iter(request.form))} in the query string. The form holds only `file`."
            )
        return _submit(admitted, upload, query.file_name or name, query.type)
    with closing(Upload(the_pool().settings)) as upload:
        _copy_body(upload, limit.bytes, limit.refusal)
        return _submit(admitted, upload, query.file_name or "upload", query.type)


@blueprint.post("/records")
@operation(ProvisionStatus, 201, uploads={"application/json": PartialRecords}, headers=_HEADERS)
def upload_records(query: Destination) -> Response:
    """Deliver a few records as a mutation."""
    admitted = _admit(query)
    with closing(Upload(the_pool().settings)) as upload:
        _copy_body(upload, partial_json.MAX_BYTES, str(partial_json.TOO_LARGE))
        try:
            partial_json.read_records(upload.path.read_bytes(), the_pool().settings.max_nesting_depth)
        except UnreadableFile as error:
            raise UnprocessableEntity(str(error)) from None
        return _submit(admitted, upload, query.file_name or "records.json", "mutation")


def _admit(query: Destination) -> Admitted:
    pool, actor = the_pool(), the_actor()
    actor.require_uploader()
    key = request.headers.get("Idempotency-Key")
    if key is not None and not _KEY.fullmatch(key := key.strip('"')):
        raise BadRequest("An Idempotency-Key is 1 to 200 ASCII characters without spaces, such as a UUID.")
    if not query.supplier and not actor.supplier_id:
        raise BadRequest("The parameter supplier is missing. An operator's token must name one.")
    supplier = query.supplier or list_suppliers(pool, actor)[0].code
    intake.admit(pool, actor, supplier, query.channel, key)
    return Admitted(supplier, query.channel, key)


def _copy_body(upload: Upload, most: int, refusal: str) -> None:
    _refuse_past(most, request.content_length, refusal)
    request.max_content_length = most + 1
    try:
        shutil.copyfileobj(request.stream, upload.file, 1 << 20)
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(refusal) from None
    upload.file.flush()
    _refuse_past(most, size := upload.file.tell(), refusal)
    # Under gunicorn, a connection that drops looks like the body's end.
    if size < (request.content_length or 0):
        raise BadRequest(f"Only {size:,} of {request.content_length:,} bytes arrived. Send it again.")
    if not size:
        raise BadRequest("The request has no body. Send the file as its body.")


def _refuse_past(most: int, size: int | None, refusal: str) -> None:
    if size and size > most:
        raise RequestEntityTooLarge(refusal)


def _submit(admitted: Admitted, upload: Upload, name: str, overruled: ProvisionType | None) -> Response:
    supplier, channel, key = admitted
    try:
        provision = intake.submit(the_pool(), the_actor(), supplier, upload, name, overruled, channel, key)
    except intake.KeyReused as error:
        raise UnprocessableEntity(str(error)) from None
    response = status_of(provision.id)
    response.status_code, response.location = 201, url_for("api.provision", provision_id=provision.id)
    return response
