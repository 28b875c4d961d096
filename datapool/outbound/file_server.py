"""What FTP and SFTP have in common."""

from collections.abc import Callable
from typing import Protocol

from datapool.errors import RemoteError

BLOCK_BYTES = 1 << 20


class Refused(RemoteError):
    """The server said no to one request. The connection can take another."""


class FileServer(Protocol):
    def size(self, path: str, /) -> int | None:
        """None if the server does not tell."""

    def download(self, path: str, write: Callable[[bytes], None]) -> None: ...

    def upload(self, path: str, read: Callable[[], bytes]) -> None: ...

    def rename(self, old: str, new: str, /) -> object: ...

    def delete(self, path: str, /) -> object: ...


def not_signed_in(host: str) -> RemoteError:
    """Without the server's own words, which could repeat the password."""
    return RemoteError(f"{host} did not accept the user name with its password or key.")
