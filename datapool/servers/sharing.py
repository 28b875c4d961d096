"""Sharing a server between processes: the first to come starts it, and the last to leave stops it.

Each user holds the `users` lock shared. Users come and go one at a time, through the `gate` lock.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from datapool.errors import PoolError
from datapool.servers.server import Server, try_lock

MAX_SOCKET_PATH_BYTES = 103  # on macOS; Linux allows 107


@contextmanager
def shared(kinds: list[type[Server]], home: Path) -> Iterator[dict[type[Server], str]]:
    """Keep these servers running, and yield their URLs."""
    holder = os.getpid()
    cleanup = ExitStack()
    try:
        with _explained(home):
            servers = [_join(kind, home, cleanup) for kind in kinds]
            for server in servers:
                server.start()
            for server in servers:
                server.wait_until_ready()
        yield {type(server): server.url for server in servers}
    finally:
        if os.getpid() == holder:  # a forked child shares its parent's hold, and must leave it be
            with _explained(home):
                cleanup.close()


def _join(kind: type[Server], home: Path, cleanup: ExitStack) -> Server:
    folder = _private_folder(home) / kind.name.lower()
    server = kind(folder, _socket_folder(folder, kind.socket_name, cleanup))
    users = cleanup.enter_context(folder.with_suffix(".users").open("a+"))
    cleanup.callback(_leave, server, users)
    with _gate(server):
        fcntl.flock(users, fcntl.LOCK_SH)
    return server


def _leave(server: Server, users: IO[str]) -> None:
    with _gate(server):
        fcntl.flock(users, fcntl.LOCK_UN)
        if try_lock(users):
            fcntl.flock(users, fcntl.LOCK_UN)  # closing would not free it while a forked child lives
            server.stop()


@contextmanager
def _gate(server: Server) -> Iterator[None]:
    with server.folder.with_suffix(".gate").open("a") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        yield


@contextmanager
def _explained(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PoolError(
            f"The embedded servers cannot work in {home}: {error}. "
            "Mend that, or set DATAPOOL_HOME to another folder."
        ) from error


def _private_folder(home: Path) -> Path:
    folder = home.absolute() / "servers"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if (owner := folder.stat().st_uid) != os.geteuid():
        raise PoolError(
            f"{folder} belongs to another user (id {owner}). "
            "Run datapool as that user, or set DATAPOOL_HOME to another folder."
        )
    folder.chmod(0o700)
    return folder


def _socket_folder(folder: Path, socket_name: str, cleanup: ExitStack) -> Path:
    """The folder itself where an address can hold its path, or else a short link to it."""
    path = bytes(folder / socket_name)
    if len(path) <= MAX_SOCKET_PATH_BYTES and path.isascii() and b"," not in path:  # libpq splits at commas
        return folder
    short = Path(tempfile.mkdtemp(prefix="datapool-", dir="/tmp"))
    cleanup.callback(shutil.rmtree, short, ignore_errors=True)
    in_use = os.open(short, os.O_RDONLY)
    cleanup.callback(os.close, in_use)
    fcntl.flock(in_use, fcntl.LOCK_SH)  # systemd does not clean a locked folder out of /tmp
    link = short / folder.name
    link.symlink_to(folder)
    return link
