"""SFTP over a guarded connection, with the host key pinned at first contact."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import asyncssh

from datapool.accounts.companies import short_note
from datapool.errors import RemoteError
from datapool.outbound.calls import Call
from datapool.outbound.file_server import BLOCK_BYTES, FileServer, Refused, not_signed_in
from datapool.outbound.remotes import Remote


@contextmanager
def connected(call: Call, remote: Remote) -> Iterator[FileServer]:
    host = remote.url.origin.host
    with asyncio.Runner() as runner:
        try:
            connection = runner.run(_sign_in(call, remote))
            try:
                yield _Client(runner, host, runner.run(_awaited(connection.start_sftp_client())))
            finally:
                connection.close()
                runner.run(connection.wait_closed())
        except asyncssh.HostKeyNotVerifiable:
            raise RemoteError(
                f"The host key of {host} is not the one it had at first, so nothing was sent. "
                "If its owner has replaced the key, choose to accept a new one."
            ) from None
        except asyncssh.PermissionDenied:
            raise not_signed_in(host) from None
        except asyncssh.ConnectionLost, asyncssh.SFTPConnectionLost:
            raise EOFError from None
        except asyncssh.Error as error:
            raise RemoteError(f"No SFTP session with {host}: {short_note(error.reason)}") from None


async def _sign_in(call: Call, remote: Remote) -> asyncssh.SSHClientConnection:
    class Pinning(asyncssh.SSHClient):
        def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
            """Only asked about a key that is not the pinned one."""
            if remote.host_key:
                return False
            remote.host_key = key.export_public_key().decode().strip()
            return True

    _, host, port = remote.url.origin
    key, password = remote.key(call.settings), remote.password(call.settings)
    pinned = [asyncssh.import_public_key(remote.host_key)] if remote.host_key else []
    return await asyncssh.connect(
        sock=call.connect(host, port),
        client_factory=Pinning,
        known_hosts=(pinned, [], []),
        # A host certificate cannot be pinned.
        server_host_key_algs="-*-cert-*",
        username=remote.user,
        password=password or None,
        # Nothing of the account that runs the pool may be used: its keys, agent, tickets or configuration.
        client_keys=[asyncssh.import_private_key(key)] if key else None,
        agent_path=None,
        gss_host=None,
        config=None,
        x509_trusted_certs=None,
    )


async def _awaited[T](step: Awaitable[T]) -> T:
    return await step


class _Client:
    def __init__(self, runner: asyncio.Runner, host: str, sftp: asyncssh.SFTPClient) -> None:
        self._runner, self._host, self._sftp = runner, host, sftp

    def _do[T](self, step: Awaitable[T]) -> T:
        try:
            return self._runner.run(_awaited(step))
        except asyncssh.SFTPConnectionLost, asyncssh.SFTPNoConnection:
            raise EOFError from None
        except asyncssh.SFTPError as error:
            raise Refused(f"{self._host} answered: {short_note(error.reason)}") from None

    def size(self, path: str) -> int | None:
        with suppress(Refused):
            return self._do(self._sftp.stat(path)).size
        return None

    def download(self, path: str, write: Callable[[bytes], None]) -> None:
        file = self._do(self._sftp.open(path, "rb"))
        while block := cast(bytes, self._do(file.read(BLOCK_BYTES))):
            write(block)
        self._do(file.close())

    def upload(self, path: str, read: Callable[[], bytes]) -> None:
        file = self._do(self._sftp.open(path, "wb"))
        while block := read():
            self._do(file.write(block))
        self._do(file.close())

    def rename(self, old: str, new: str) -> None:
        try:
            self._do(self._sftp.posix_rename(old, new))
        except Refused:
            # The protocol's own rename replaces no file.
            self._do(self._sftp.rename(old, new))

    def delete(self, path: str) -> None:
        self._do(self._sftp.remove(path))
