"""Stored pictures and documents."""

from flask import Response

from datapool.web import media
from datapool.web.api.base import blueprint
from datapool.web.api.operations import operation

_STAGED = f"/provisions/<int:provision_id>{media.FILE}"


@blueprint.get(media.FILE)
@operation(bytes)
def file(record_id: int, sha256: str) -> Response:
    """A product's stored picture or document."""
    return media.published(record_id, sha256, small=False)


@blueprint.get(f"{media.FILE}/thumbnail")
@operation(bytes)
def thumbnail(record_id: int, sha256: str) -> Response:
    """A small copy of a product's stored picture."""
    return media.published(record_id, sha256, small=True)


@blueprint.get(_STAGED)
@operation(bytes)
def staged_file(provision_id: int, record_id: int, sha256: str) -> Response:
    """A picture or document as a provision would publish it."""
    return media.staged(provision_id, record_id, sha256, small=False)


@blueprint.get(f"{_STAGED}/thumbnail")
@operation(bytes)
def staged_thumbnail(provision_id: int, record_id: int, sha256: str) -> Response:
    """A small copy of a picture as a provision would publish it."""
    return media.staged(provision_id, record_id, sha256, small=True)
