"""The SFTP server. A file is whole only when the client itself closes it.

All that waits for the database or the disk runs in a thread, so no session holds up another.
"""

import asyncio
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import asyncssh
from asyncssh import SFTPAttrs, SFTPName
from asyncssh.sftp import SFTPServerHandler
from asyncssh.stream import SSHServerStreamSession

from datapool.accounts.actors import Actor
from datapool.accounts.machines import actor_by_password, actor_by_ssh_key
from datapool.drop import keys
from datapool.drop.folder import Folder, Item, normalised, open_folder, reason_for
from datapool.drop.transfer import Transfer, require_size
from datapool.errors import Forbidden, NotFound
from datapool.pool import Pool

THREADS = 64
MAX_OPEN_FILES = 32
WINDOW_BYTES, PACKET_BYTES = 8 * 1024**2, 256 * 1024
# On Ctrl-C, OpenSSH stops between two writes and closes the file as if it were whole. So clients are asked
# for writes of this size, a prime: only one whole file in as many ends with a full one.
WRITE_BYTES = 259_991
KEEPALIVE_SECONDS = 30
# Without ChaCha20, which clients prefer and which is much the slowest in asyncssh.
CIPHERS = ["aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr"]


def prepare(pool: Pool) -> Callable[[socket.socket], None]:
    """Reads the host keys now, and gives what serves a listening socket until it is interrupted."""
    logging.getLogger("asyncssh").setLevel(logging.WARNING)
    host_keys = keys.host_keys(pool.settings)

    async def listen(listener: socket.socket) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        await asyncssh.listen(
            sock=listener,
            config=None,
            server_factory=partial(_Connection, pool),
            server_host_keys=host_keys,
            encryption_algs=CIPHERS,
            compression_algs=["none"],
            encoding=None,
            window=WINDOW_BYTES,
            max_pktsize=PACKET_BYTES,
            keepalive_interval=KEEPALIVE_SECONDS,
            gss_host=None,
            allow_pty=False,
            agent_forwarding=False,
        )
        await asyncio.Future()

    def run(listener: socket.socket) -> None:
        with suppress(KeyboardInterrupt):
            asyncio.run(listen(listener))

    return run


class _Connection(asyncssh.SSHServer):
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._folders: dict[str, Folder] = {}

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._address: str = conn.get_extra_info("peername")[0]

    def password_auth_supported(self) -> bool:
        return True

    def public_key_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        return await self._sign_in(actor_by_password, username, password)

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        return await self._sign_in(actor_by_ssh_key, username, key.export_public_key().decode())

    async def _sign_in(self, check: Callable[..., Actor | None], supplier: str, proof: str) -> bool:
        sign_in = partial(check, self._pool, supplier, proof)
        folder = await asyncio.to_thread(open_folder, self._pool, supplier, sign_in, self._address)
        # A key is also offered without proof. What counts is the name that asyncssh has accepted.
        if folder:
            self._folders[supplier] = folder
        return bool(folder)

    def session_requested(self) -> _Session:
        return _Session(self._pool, self._folders[self._connection.get_extra_info("username")])


class _Session(SSHServerStreamSession[bytes]):
    """SFTP, and neither a shell nor commands."""

    def __init__(self, pool: Pool, folder: Folder) -> None:
        super().__init__(None)
        self._pool, self._folder = pool, folder

    def subsystem_requested(self, subsystem: str) -> bool:
        return subsystem == "sftp"

    def session_started(self) -> None:
        channel: Any = self._chan
        files = _Files(channel, self._pool, self._folder)
        handler = _Handler(files, asyncssh.SSHReader(self, channel), asyncssh.SSHWriter(self, channel), 3)
        channel.get_connection().create_task(handler.run())


class _Handler(SFTPServerHandler):
    _server: _Files

    async def _cleanup(self, exc: Exception | None) -> None:
        # asyncssh now closes what was left open, by the same call as for a client's own close.
        self._server.abandoned = True
        await super()._cleanup(exc)

    async def _limits(self, _: object) -> asyncssh.SFTPLimits:
        return asyncssh.SFTPLimits(PACKET_BYTES, WRITE_BYTES, WRITE_BYTES, MAX_OPEN_FILES)

    _packet_handlers: Any = {**SFTPServerHandler._packet_handlers, b"limits@openssh.com": _limits}


class _Files(asyncssh.SFTPServer):
    def __init__(self, channel: asyncssh.SSHServerChannel[bytes], pool: Pool, folder: Folder) -> None:
        super().__init__(channel)
        self._pool, self._folder = pool, folder
        self._open: dict[object, str] = {}
        self._told = ""
        self.abandoned = False

    def map_path(self, path: bytes) -> bytes:
        """Every inherited method finds this machine's files through here."""
        raise asyncssh.SFTPOpUnsupported("The drop cannot do this.")

    def realpath(self, path: bytes) -> bytes:
        return _text(path).encode()

    async def stat(self, path: bytes) -> SFTPAttrs:
        for file, its_path in self._open.items():
            if its_path == _text(path):
                return await self.fstat(file)
        return _attributes(await self._run(self._folder.find, _text(path)))

    lstat = stat

    async def fstat(self, file_obj: object) -> SFTPAttrs:
        if isinstance(file_obj, Transfer):
            return _attributes(Item(file_obj.name, file_obj.size, time.time()))
        return await self.convert_attrs(super().fstat(file_obj))

    async def scandir(self, path: bytes) -> AsyncIterator[SFTPName[bytes]]:
        for item in await self._run(self._folder.items, _text(path)):
            yield SFTPName(item.name.encode(), attrs=_attributes(item))

    def format_user(self, uid: int | None) -> str:
        return "datapool"

    def format_group(self, gid: int | None) -> str:
        return "datapool"

    async def open(self, path: bytes, pflags: int, attrs: SFTPAttrs) -> object:
        if len(self._open) >= MAX_OPEN_FILES:
            raise asyncssh.SFTPFailure(f"At most {MAX_OPEN_FILES} files can be open at once.")
        self._told = ""
        file: object
        if pflags & asyncssh.FXF_WRITE:
            file = await self._run(self._receive, _text(path), pflags, attrs.size or 0)
        else:
            file = await self._run(self._fetch, _text(path))
        self._open[file] = _text(path)
        return file

    def _receive(self, path: str, flags: int, announced: int) -> Transfer:
        require_size(self._pool.settings, announced)
        anew = flags & (asyncssh.FXF_TRUNC | asyncssh.FXF_EXCL)
        transfer = self._folder.receive(path) if anew else self._folder.append(path)
        transfer.announced, transfer.appends = announced, bool(flags & asyncssh.FXF_APPEND)
        return transfer

    def _fetch(self, path: str) -> BinaryIO:
        """As a real file, which the inherited methods can read."""
        content = self._folder.read(path)
        file = TemporaryFile()  # noqa: SIM115
        file.write(content)
        return file

    async def write(self, file_obj: object, offset: int, data: bytes) -> int:
        if not isinstance(file_obj, Transfer):
            raise asyncssh.SFTPPermissionDenied("Reports cannot be changed.")
        await self._run(file_obj.write, offset, data)
        file_obj.expects_more = len(data) == WRITE_BYTES
        return len(data)

    async def close(self, file_obj: Any) -> None:
        del self._open[file_obj]
        if self.abandoned or not isinstance(file_obj, Transfer):
            await asyncio.to_thread(file_obj.close)
        else:
            await self._run(file_obj.finish)
            self._confirm()

    async def rename(self, oldpath: bytes, newpath: bytes) -> None:
        await self._run(self._folder.rename, _text(oldpath), _text(newpath))
        self._confirm()

    posix_rename = rename

    async def remove(self, path: bytes) -> None:
        await self._run(self._folder.remove, _text(path))

    async def mkdir(self, path: bytes, attrs: SFTPAttrs) -> None:
        await self._run(self._folder.make_folder, _text(path))

    def setstat(self, path: bytes, attrs: SFTPAttrs) -> None:
        """Modes and times mean nothing here, but clients that set them stop at an error."""

    lsetstat = setstat

    async def fsetstat(self, file_obj: object, attrs: SFTPAttrs) -> None:
        if isinstance(file_obj, Transfer) and attrs.size is not None:
            file_obj.announced = attrs.size
            await self._run(file_obj.cut_back, min(attrs.size, file_obj.size))

    def fsync(self, file_obj: object) -> None:
        """Closing does it."""

    def _confirm(self) -> None:
        """The reply is sent as soon as the caller returns."""
        if not self.channel.is_closing():
            asyncio.get_running_loop().call_soon(self._folder.confirm)

    async def _run[T](self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.to_thread(function, *arguments)
        except NotFound as error:
            raise asyncssh.SFTPNoSuchFile(reason_for(error)) from None
        except Exception as error:
            reason = reason_for(error)
            # OpenSSH prints no reply's text, but passes on standard error.
            if reason != self._told and not self.channel.is_closing():
                self._told = reason
                self.channel.write_stderr(f"{reason}\n".encode())
            kind = asyncssh.SFTPPermissionDenied if isinstance(error, Forbidden) else asyncssh.SFTPFailure
            raise kind(reason) from None


def _text(path: bytes) -> str:
    return normalised(path.decode(errors="replace"))


def _attributes(item: Item) -> SFTPAttrs:
    moment = int(item.modified)
    return SFTPAttrs(size=item.size, permissions=item.mode, nlink=1, uid=0, gid=0, atime=moment, mtime=moment)
