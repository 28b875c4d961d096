"""Stored pictures and documents. They are suppliers' bytes on our host, so nothing in them may run."""

import mimetypes
import re
from urllib.parse import unquote

from flask import Blueprint, Response

from datapool.consumers.files import published_media, staged_media
from datapool.errors import NotFound
from datapool.media.store import INLINE_TYPES, media_key
from datapool.media.thumbnails import THUMBNAIL_TYPE, thumbnail
from datapool.records.model import Media
from datapool.web.context import the_actor, the_pool
from datapool.web.stored_files import send_stored

blueprint = Blueprint("media", __name__)

FILE = "/products/<int:record_id>/media/<sha256>"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
_UNFIT_IN_A_NAME = re.compile(r"[^\w .,()+-]")


@blueprint.get(FILE, defaults={"small": False})
@blueprint.get(f"{FILE}/thumbnail", defaults={"small": True})
def published(record_id: int, sha256: str, small: bool) -> Response:
    return _send(published_media(the_pool(), the_actor(), record_id, sha256), small)


@blueprint.get(f"/provisions/<int:provision_id>{FILE}", defaults={"small": False})
@blueprint.get(f"/provisions/<int:provision_id>{FILE}/thumbnail", defaults={"small": True})
def staged(provision_id: int, record_id: int, sha256: str, small: bool) -> Response:
    return _send(staged_media(the_pool(), the_actor(), provision_id, record_id, sha256), small)


def _send(media: Media, small: bool) -> Response:
    file = media.stored
    assert file
    key = thumbnail(the_pool().store, file) if small else media_key(file.sha256)
    if not key:
        raise NotFound("The file has no thumbnail.")
    type_ = THUMBNAIL_TYPE if small else file.type
    etag = file.sha256 + ("-small" if small else "")
    response = send_stored(key, type_, _download_name(media, type_), type_ not in INLINE_TYPES, etag)
    response.headers["Content-Security-Policy"] = _POLICY
    # A browser may keep it, but must ask each time whether it may still be shown.
    response.headers["Cache-Control"] = "private, no-cache"
    return response


def _download_name(media: Media, type_: str) -> str:
    given = media.file_name or unquote((media.source or "").partition("?")[0])
    name = _UNFIT_IN_A_NAME.sub("_", re.split(r"[/\\]", given)[-1])[-150:] or "file"
    # What passes for a picture must not be saved as a page.
    if type_ in INLINE_TYPES and mimetypes.guess_type(name)[0] != type_:
        return f"{name}.{type_.removeprefix('image/')}"
    return name
