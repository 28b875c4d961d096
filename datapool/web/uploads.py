"""The upload form. Its file is written once, straight into storage."""

import os
from typing import IO, Any, Literal, NamedTuple, cast

import msgspec
from flask import Blueprint, Request, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from datapool.accounts.companies import list_suppliers
from datapool.accounts.models import DEFAULT_CHANNEL
from datapool.channels.samples import MAX_SAMPLE_BYTES
from datapool.channels.setups import further_channels
from datapool.formats.delivery import ProvisionType
from datapool.provisions import intake
from datapool.reference import adding
from datapool.storage.uploads import Upload
from datapool.web.context import the_actor, the_pool, wants_json
from datapool.web.display import size
from datapool.web.parameters import Text, read

blueprint = Blueprint("uploads", __name__)

# Room for the form's other fields, beside a file of the greatest size.
FORM_BYTES = 16 * 1024
MAX_DRY_RUN_BYTES = 100 * 1024**2
_SAMPLES_AND_PLANS = ("channels.add", "channels.sample", "editor.take_file")


class Choices(msgspec.Struct):
    supplier: Text
    channel: Text = DEFAULT_CHANNEL
    type: Literal["recognise", "complete", "mutation"] = "recognise"

    @property
    def overruled(self) -> ProvisionType | None:
        return None if self.type == "recognise" else self.type


class Limit(NamedTuple):
    bytes: int
    refusal: str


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


def limit() -> Limit:
    largest = the_pool().settings.max_upload_bytes
    if request.blueprint == "dry_run":
        largest = min(largest, MAX_DRY_RUN_BYTES)
        advice = "the most for a dry run here. The command datapool check takes larger files."
    elif request.blueprint == "reference":
        largest, advice = adding.MAX_FILE_BYTES, "the most for reference data."
    elif request.endpoint in ("channels.new", *_SAMPLES_AND_PLANS):
        largest, advice = min(largest, MAX_SAMPLE_BYTES), "the most for a sample. A part of it is enough."
    else:
        advice = "the most that this pool takes. Pack it in a ZIP file."
    return Limit(largest, f"This file is larger than {size(largest)}, {advice}")


def admit() -> None:
    """Runs before a byte of the body is read."""
    if request.endpoint in ("uploads.receive", "dry_run.receive", "reference.receive", *_SAMPLES_AND_PLANS):
        if request.blueprint == "reference":
            the_actor().require_operator()
        if request.endpoint in _SAMPLES_AND_PLANS:
            the_actor().require_reviewer()
        the_actor().require_uploader()
        request.max_content_length = limit().bytes + FORM_BYTES
        if (request.content_length or 0) > request.max_content_length:
            raise RequestEntityTooLarge(limit().refusal)
        cast(UploadRequest, request).takes_file = True


def received() -> tuple[Upload, str]:
    """The request's file, and its name."""
    file, upload = request.files.get("file"), cast(UploadRequest, request).upload
    if not (file and file.filename and upload):
        raise BadRequest("Choose a file to upload.")
    if upload.file.seek(0, os.SEEK_END) > limit().bytes:
        raise RequestEntityTooLarge(limit().refusal)
    return upload, file.filename


@blueprint.get("/upload")
def form(dry_run: bool = False) -> str:
    the_actor().require_uploader()
    suppliers = list_suppliers(the_pool(), the_actor())
    channels = further_channels(the_pool(), suppliers)
    return render_template(
        "upload.html", suppliers=suppliers, channels=channels, limit=limit(), dry_run=dry_run
    )


@blueprint.post("/upload")
def receive() -> ResponseReturnValue:
    choices = read(Choices, request.form)
    upload, name = received()
    provision = intake.submit(
        the_pool(), the_actor(), choices.supplier, upload, name, choices.overruled, choices.channel
    )
    url = url_for("report.show", provision_id=provision.id)
    return ({"url": url}, 201) if wants_json() else redirect(url, 303)
