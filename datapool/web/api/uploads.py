"""Delivering a file, or a few records. Whatever can be refused without the body is refused before it."""

import re
import shutil
from contextlib import closing
from typing import NamedTuple, cast

import msgspec
from flask import Response, request, url_for
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnprocessableEntity

from datapool.accounts.companies import list_suppliers
from datapool.accounts.models import DEFAULT_CHANNEL
from datapool.errors import UnreadableFile
from datapool.formats import partial_json
from datapool.formats.delivery import ProvisionType
from datapool.provisions import intake
from datapool.storage import Upload
from datapool.web import uploads
from datapool.web.api.base import blueprint
from datapool.web.api.provisions import status_of
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Text, read_exactly

_KEY = re.compile(r"[!-~]{1,200}")


class Destination(msgspec.Struct):
    # Only an operator's token must say.
    supplier: Text | None = None
    channel: Text = DEFAULT_CHANNEL
    file_name: Text | None = None


class FileChoices(Destination):
    type: ProvisionType | None = None


class Admitted(NamedTuple):
    supplier: str
    channel: str
    idempotency_key: str | None


@blueprint.post("/provisions")
def upload_file() -> Response:
    choices = read_exactly(FileChoices)
    admitted, limit = _admit(choices), uploads.limit()
    if request.mimetype == "multipart/form-data":
        request.max_content_length = limit.bytes + uploads.FORM_BYTES
        _refuse_past(request.max_content_length, request.content_length, limit.refusal)
        cast(uploads.UploadRequest, request).takes_file = True
        upload, name = uploads.received()
        if request.form:
            raise BadRequest(
                f"Give {next(iter(request.form))} in the query string. The form holds only `file`."
            )
        return _submit(admitted, upload, choices.file_name or name, choices.type)
    with closing(Upload(the_pool().settings)) as upload:
        _copy_body(upload, limit.bytes, limit.refusal)
        return _submit(admitted, upload, choices.file_name or "upload", choices.type)


@blueprint.post("/records")
def upload_records() -> Response:
    choices = read_exactly(Destination)
    admitted = _admit(choices)
    with closing(Upload(the_pool().settings)) as upload:
        _copy_body(upload, partial_json.MAX_BYTES, str(partial_json.TOO_LARGE))
        try:
            partial_json.read_records(upload.path.read_bytes())
        except UnreadableFile as error:
            raise UnprocessableEntity(str(error)) from None
        return _submit(admitted, upload, choices.file_name or "records.json", "mutation")


def _admit(choices: Destination) -> Admitted:
    pool, actor = the_pool(), the_actor()
    actor.require_uploader()
    key = request.headers.get("Idempotency-Key")
    if key is not None and not _KEY.fullmatch(key := key.strip('"')):
        raise BadRequest("An Idempotency-Key is 1 to 200 ASCII characters without spaces, such as a UUID.")
    if not choices.supplier and not actor.supplier_id:
        raise BadRequest("The parameter supplier is missing. An operator's token must name one.")
    supplier = choices.supplier or list_suppliers(pool, actor)[0].code
    intake.admit(pool, actor, supplier, choices.channel, key)
    return Admitted(supplier, choices.channel, key)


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
