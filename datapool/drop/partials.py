"""Writing a partial file, which another connection may resume, also on another machine."""

import fcntl
import logging
import os
import secrets
import shutil
from pathlib import Path
from typing import BinaryIO, Protocol

from datapool.errors import Conflict, StoreError
from datapool.storage import FolderStore, Store, Stored, content_of
from datapool.storage.folder import sync
from datapool.storage.store import private_folder

log = logging.getLogger(__name__)

# Suffixes of its key. It is open until a transfer to it has ended properly.
OPEN, WHOLE, WRITER = ".open", ".whole", ".writer"


class Partial(Protocol):
    # It stands at its end.
    file: BinaryIO

    def mark_whole(self) -> None: ...

    def discard(self) -> None: ...

    def close(self) -> None: ...


def open_partial(store: Store, key: str, name: str, resumed: Stored | None) -> Partial:
    if isinstance(store, FolderStore):
        return _InPlace(store.root / key, name)
    return _OnACopy(store, key, name, resumed)


class _InPlace:
    """In a folder. A lock keeps other connections out."""

    def __init__(self, path: Path, name: str) -> None:
        self._name, self._open, self._whole = name, Path(f"{path}{OPEN}"), Path(f"{path}{WHOLE}")
        private_folder(path.parent)
        if self._whole.exists():
            if self._whole.stat().st_nlink > 1:
                # A kill during its rename has left it sharing its bytes with a provision's file.
                self._whole.unlink()
                raise Conflict(f"{name} cannot be resumed. Send it from the start.")
            self._whole.rename(self._open)
        self.file: BinaryIO = os.fdopen(os.open(self._open, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.file.close()
            raise Conflict(f"Another connection is still writing {name}. Try again later.") from None
        self.file.seek(0, os.SEEK_END)

    def mark_whole(self) -> None:
        os.fsync(self.file.fileno())
        if not self._is_ours():
            raise _replaced(self._name)
        self._open.rename(self._whole)
        sync(self._whole.parent)

    def discard(self) -> None:
        if self._is_ours():
            self._open.unlink(missing_ok=True)

    def close(self) -> None:
        self.file.close()

    def _is_ours(self) -> bool:
        """Another connection may have deleted it, or begun it anew."""
        try:
            return os.path.samestat(os.fstat(self.file.fileno()), self._open.stat())
        except FileNotFoundError:
            return False


class _OnACopy:
    """A bucket has no locks and no writing in place. The latest connection wins, and stores it at its end."""

    def __init__(self, store: Store, key: str, name: str, resumed: Stored | None) -> None:
        self._store, self._key, self._name = store, key, name
        self._token = secrets.token_hex(16)
        store.put(key + WRITER, self._token.encode())
        if not resumed:
            store.put(key + OPEN, b"")
        elif resumed.key.endswith(WHOLE):
            store.copy(key + WHOLE, key + OPEN)
            store.delete(key + WHOLE)
        self._path = private_folder(store.workspace) / self._token
        if resumed:
            with store.local(key + OPEN) as fetched:
                shutil.move(fetched, self._path)
        self._path.touch()
        self.file: BinaryIO = self._path.open("r+b")
        self.file.seek(0, os.SEEK_END)
        self._settled = False

    def mark_whole(self) -> None:
        if not self._is_ours():
            raise _replaced(self._name)
        self._store.put(self._key + WHOLE, self._path)
        self.discard()

    def discard(self) -> None:
        self._settled = True
        if self._is_ours():
            self._store.delete(self._key + OPEN)
            self._store.delete(self._key + WRITER)

    def close(self) -> None:
        try:
            if not self._settled and self._is_ours():
                self._store.put(self._key + OPEN, self._path)
        except StoreError as error:
            log.warning("A broken transfer will resume from an earlier point: %s", error)
        finally:
            self._settled = True
            self.file.close()
            self._path.unlink(missing_ok=True)

    def _is_ours(self) -> bool:
        return content_of(self._store, self._key + WRITER) == self._token.encode()


def _replaced(name: str) -> Conflict:
    return Conflict(f"Another connection has replaced {name}. Send it again.")
