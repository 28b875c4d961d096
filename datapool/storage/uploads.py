"""Uploaded files. They are kept under random names, so a supplier's file name is never a path.

A file has a name in `incoming` from before it gets one in `uploads` until its provision is committed.
So whatever a killed process leaves behind can be found from `incoming`.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from datapool.errors import PoolError, StoreError
from datapool.settings import Settings
from datapool.storage import store_of
from datapool.storage.store import INCOMING, private_folder

UPLOADS = "uploads"


def upload_key(file_key: str) -> str:
    """Where the store has a provision's file or a channel's sample."""
    return f"{UPLOADS}/{file_key}"


class Arrival(ABC):
    """A file that may become an upload. Closing leaves nothing of it unless it was kept."""

    def __init__(self, settings: Settings) -> None:
        self.key, self._store = secrets.token_hex(16), store_of(settings)
        self._marked = self._in_doubt = False

    @abstractmethod
    def open(self) -> BinaryIO: ...

    @abstractmethod
    def _store_as(self, key: str) -> int:
        """Returns its size."""

    @contextmanager
    def keep(self) -> Iterator[int]:
        """Make the file durable and yield its size. It is kept unless the block refuses it."""
        self._store.add(f"{INCOMING}/{self.key}", b"")
        # Storing or a commit that breaks off may have succeeded. Then the sweeper finds out.
        self._marked = self._in_doubt = True
        size = self._store_as(upload_key(self.key))
        try:
            yield size
        except PoolError:
            self._store.delete(upload_key(self.key))
            self._in_doubt = False
            raise
        self._in_doubt = False

    def equals(self, file_key: str) -> bool:
        with self.open() as own, self._store.open(upload_key(file_key)) as other:
            while chunk := own.read(1 << 20):
                if chunk != other.read(len(chunk)):
                    return False
            return not other.read(1)

    def close(self) -> None:
        if self._marked and not self._in_doubt:
            self._marked = False
            with suppress(StoreError):  # That must not undo the acknowledgement.
                self._store.delete(f"{INCOMING}/{self.key}")


class Upload(Arrival):
    """One that is being written. In a folder it lies in `incoming` from the start, and is never copied."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.path = private_folder(self._store.workspace) / self.key
        self.file: BinaryIO = self.path.open("x+b")

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    def _store_as(self, key: str) -> int:
        self.file.flush()
        self._store.put(key, self.path)
        return self.path.stat().st_size

    def close(self) -> None:
        super().close()
        if not self._in_doubt:
            self.path.unlink(missing_ok=True)
        self.file.close()


class Copy(Arrival):
    """One that the store has under another key. Its bytes do not pass through this process."""

    def __init__(self, settings: Settings, source: str) -> None:
        super().__init__(settings)
        self._source = source

    def open(self) -> BinaryIO:
        return self._store.open(self._source)

    def _store_as(self, key: str) -> int:
        self._store.copy(self._source, key)
        if not (copied := self._store.find(key)):
            raise StoreError(f"The file store has not kept {key}.")
        return copied.size
