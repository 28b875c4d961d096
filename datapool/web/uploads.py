"""The upload form. Its file is written once, straight into storage."""

import os
from typing import IO, Any, Literal, cast

import msgspec
from flask import Blueprint, Request, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from datapool.accounts.companies import list_suppliers
from datapool.provisions import intake
from datapool.storage import Upload
from datapool.web.context import the_actor, the_pool, wants_json
from datapool.web.display import size
from datapool.web.parameters import Text, read

blueprint = Blueprint("uploads", __name__)

# Room for the form's other fields, beside a file of the greatest size.
FORM_BYTES = 16 * 1024


class Choices(msgspec.Struct):
    supplier: Text
    type: Literal["recognise", "complete", "mutation"] = "recognise"


class UploadRequest(Request):
    takes_file = False
    upload: Upload | None = None

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        if not self.takes_file or self.upload:
            raise BadRequest("Only the upload form takes a file, and one at a time.")
        self.upload = Upload(the_pool().settings)
        return self.upload.file

    def close(self) -> None:
        """Flask calls this however the request ends. It deletes a file that no provision has kept."""
        if self.upload:
            self.upload.close()
        super().close()


def admit() -> None:
    """Runs before a byte of the body is read."""
    if request.endpoint == "uploads.receive":
        the_actor().require_uploader()
        request.max_content_length = the_pool().settings.max_upload_bytes + FORM_BYTES
        if (request.content_length or 0) > request.max_content_length:
            raise RequestEntityTooLarge(_too_large())
        cast(UploadRequest, request).takes_file = True


@blueprint.get("/upload")
def form() -> str:
    the_actor().require_uploader()
    suppliers = list_suppliers(the_pool(), the_actor())
    return render_template("upload.html", suppliers=suppliers, too_large=_too_large())


@blueprint.post("/upload")
def receive() -> ResponseReturnValue:
    choices = read(Choices, request.form)
    file, upload = request.files.get("file"), cast(UploadRequest, request).upload
    if not (file and file.filename and upload):
        raise BadRequest("Choose a file to upload.")
    if upload.file.seek(0, os.SEEK_END) > the_pool().settings.max_upload_bytes:
        raise RequestEntityTooLarge(_too_large())
    overruled = None if choices.type == "recognise" else choices.type
    provision = intake.submit(the_pool(), the_actor(), choices.supplier, upload, file.filename, overruled)
    url = url_for("provisions.statistics", provision_id=provision.id)
    return ({"url": url}, 201) if wants_json() else redirect(url, 303)


def _too_large() -> str:
    limit = size(the_pool().settings.max_upload_bytes)
    return f"This file is larger than {limit}, the most that this pool takes. Pack it in a ZIP file."
