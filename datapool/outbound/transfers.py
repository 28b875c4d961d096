"""Fetching a file from a remote, and putting one there. What goes wrong is a `PoolError` for the user."""

import posixpath
import secrets
from contextlib import AbstractContextManager, suppress
from typing import IO

from datapool.errors import PoolError, RemoteError, TooLarge
from datapool.outbound import ftp, http, sftp
from datapool.outbound.calls import Call, calling
from datapool.outbound.file_server import BLOCK_BYTES, FileServer, Refused
from datapool.outbound.remotes import Remote
from datapool.settings import Settings

TRANSFER_SECONDS = 2 * 3600


def fetch(settings: Settings, remote: Remote, file: IO[bytes]) -> str:
    """Writes the remote's file to `file`, and returns its name."""
    url, received = remote.url, 0

    def write(block: bytes) -> None:
        nonlocal received
        received += len(block)
        _require_within_limit(settings, received)
        file.write(block)
        call.note_progress()

    with calling(settings, url.origin.host, TRANSFER_SECONDS) as call:
        if url.origin.scheme == "https":
            return posixpath.basename(http.download(call, remote, write)) or url.origin.host
        with _file_server(call, remote) as server:
            size = server.size(url.file_path)
            _require_within_limit(settings, size or 0)
            server.download(url.file_path, write)
            if {size, server.size(url.file_path)} - {received, None}:
                raise RemoteError("The file changed while it was fetched, or did not arrive whole.")
    return posixpath.basename(url.file_path)


def put(settings: Settings, remote: Remote, name: str, file: IO[bytes]) -> None:
    """All of `file` appears in the remote's folder under `name`, or nothing does. It replaces a namesake."""
    if name in ("", ".", "..") or not name.isprintable() or set(name) & set("/\\"):
        raise PoolError(f"{name!r} cannot be a file's name.")
    path = posixpath.join(remote.url.file_path, name)
    draft = _beside(path)

    def read() -> bytes:
        call.note_progress()
        return file.read(BLOCK_BYTES)

    file.seek(0)
    with (
        calling(settings, remote.url.origin.host, TRANSFER_SECONDS) as call,
        _file_server(call, remote) as server,
    ):
        try:
            server.upload(draft, read)
            if server.size(draft) not in (file.tell(), None):
                raise RemoteError("The file did not arrive whole.")
            _replace(server, draft, path)
        except RemoteError, OSError:
            with suppress(RemoteError, OSError, EOFError):
                server.delete(draft)
            raise


def _replace(server: FileServer, draft: str, path: str) -> None:
    try:
        server.rename(draft, path)
    except Refused:
        if server.size(path) is None:
            raise
        # Some servers rename onto no existing file. It is kept until the new one is in its place.
        server.rename(path, previous := _beside(path))
        try:
            server.rename(draft, path)
        except Refused:
            server.rename(previous, path)
            raise
        with suppress(Refused):
            server.delete(previous)


def _beside(path: str) -> str:
    return f"{path}.{secrets.token_hex(4)}.part"


def _file_server(call: Call, remote: Remote) -> AbstractContextManager[FileServer]:
    return (sftp.connected if remote.url.origin.scheme == "sftp" else ftp.connected)(call, remote)


def _require_within_limit(settings: Settings, size: int) -> None:
    if size > settings.max_upload_bytes:
        raise TooLarge(f"The file is larger than the pool's limit of {settings.max_upload_bytes:,} bytes.")
