"""What a file store can do. A key is a relative path that the pool chose, never one that a user did."""

import os
import secrets
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

INCOMING = "incoming"


class Stored(NamedTuple):
    key: str
    size: int
    # When it came to lie under this key.
    modified: datetime
    # Differs once the content does.
    version: str


class Store(Hashable, Protocol):
    """A file appears whole and durable, or not at all. Reading a missing one raises FileNotFoundError."""

    @property
    def workspace(self) -> Path:
        """On this machine, for files that are still being written. A folder takes those without copying."""

    def put(self, key: str, content: bytes | Path) -> None: ...

    def add(self, key: str, content: bytes) -> None:
        """Leaves a file that is there already as it is."""

    def copy(self, key: str, new_key: str) -> None: ...

    def open(self, key: str) -> BinaryIO:
        """To be read from start to end."""

    def local(self, key: str) -> AbstractContextManager[Path]:
        """A file on this machine to read it from, until the block ends."""

    def cached(self, key: str) -> Path:
        """Likewise for a small one that is needed often. The file lasts for at least a day."""

    def find(self, key: str) -> Stored | None: ...

    def list(self, folder: str) -> Iterator[Stored]:
        """At any depth, in no order."""

    def delete(self, key: str) -> None:
        """It need not exist."""

    def remove_leftovers(self, before: datetime) -> None:
        """Deletes the copies on this machine that nothing has touched since then."""


@contextmanager
def scratch_file(store: Store) -> Iterator[Path]:
    """A free name in the workspace, until the block ends."""
    path = private_folder(store.workspace) / secrets.token_hex(16)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def private_folder(path: Path) -> Path:
    """Each folder that it makes on the way is private too, and outlasts a power cut."""
    if not path.is_dir():
        private_folder(path.parent)
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
        sync(path.parent)
    return path


def sync(path: Path) -> None:
    """Makes a file's content durable, or the names in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
