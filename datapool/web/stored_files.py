"""Sending a file from the store."""

import io

from flask import Response, request, send_file
from werkzeug.http import is_resource_modified

from datapool.errors import NotFound
from datapool.web.context import the_pool


def send_stored(
    key: str, type_: str, name: str | None, as_attachment: bool = True, etag: str | None = None
) -> Response:
    store = the_pool().store
    if not (stored := store.find(key)):
        raise NotFound("The pool no longer has this file.")
    etag = etag or stored.version
    wanted = request.method != "HEAD" and is_resource_modified(request.environ, etag)
    file = store.open(key) if wanted else io.BytesIO()
    response = send_file(file, type_, as_attachment, name, conditional=False, etag=etag)
    response.content_length, response.last_modified = stored.size, stored.modified
    response.make_conditional(request, accept_ranges=True, complete_length=stored.size)
    return response
