"""What the drop keeps on disk for one supplier: partial files, and notes of unconfirmed deliveries."""

import fcntl
import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

from datapool.errors import Conflict, NotFound, PoolError
from datapool.settings import Settings
from datapool.storage import private_folder, sync_folder, untouched_since

MAX_PARTIAL_FILES = 100
# A partial file is `open` until a transfer to it has ended properly.
_OPEN, _WHOLE, _NOTE = ".open", ".whole", ".note"


def remove_abandoned(settings: Settings, before: datetime) -> None:
    for path in untouched_since(before, settings.home / "drop", "*/*/*"):
        path.unlink(missing_ok=True)


class Shelf:
    """Of one channel. A name never holds a slash, and always gets a suffix, so it stays in its folder."""

    def __init__(self, settings: Settings, supplier_id: int, channel: str) -> None:
        self._folder = settings.home / "drop" / str(supplier_id) / f"channel-{quote(channel, safe='')}"

    def partial_files(self) -> dict[str, os.stat_result]:
        found = {}
        for path in self._folder.glob("*"):
            if path.suffix in (_OPEN, _WHOLE):
                with suppress(FileNotFoundError):
                    found[unquote(path.stem)] = path.stat()
        return found

    def open(self, name: str, resume: bool) -> BinaryIO:
        """The file is locked, and stands at its end."""
        path, waiting = self._path(name, _OPEN), self.partial_files()
        if name not in waiting and len(waiting) >= MAX_PARTIAL_FILES:
            raise PoolError(f"{MAX_PARTIAL_FILES} partial files are waiting. Rename or delete them first.")
        if resume and name in waiting and waiting[name].st_nlink > 1:
            # A kill during its rename has left it sharing its bytes with a provision's file.
            self.remove(name)
            raise Conflict(f"{name} cannot be resumed. Send it from the start.")
        if not resume:
            self.remove(name)
        private_folder(self._folder.parents[1])
        private_folder(self._folder)
        with suppress(FileNotFoundError):
            self._path(name, _WHOLE).rename(path)
        file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise Conflict(f"Another connection is still writing {name}. Try again later.") from None
        file.seek(0, os.SEEK_END)
        return file

    def is_open_as(self, name: str, file: BinaryIO) -> bool:
        """Another connection may have deleted it, or begun it anew."""
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(file.fileno()), self._path(name, _OPEN).stat())
        return False

    def mark_whole(self, name: str, file: BinaryIO) -> None:
        file.flush()
        os.fsync(file.fileno())
        if not self.is_open_as(name, file):
            raise Conflict(f"Another connection has replaced {name}. Send it again.")
        self._path(name, _OPEN).rename(self._path(name, _WHOLE))
        sync_folder(self._folder)

    def whole(self, name: str) -> Path:
        if (path := self._path(name, _WHOLE)).exists():
            return path
        if self._path(name, _OPEN).exists():
            # Or a client that finds nothing left to resume would be refused for ever.
            self.remove(name)
            raise Conflict(f"The transfer of {name} did not end properly, so it is deleted. Send it again.")
        raise NotFound(f"There is no file {name}.")

    def remove(self, name: str) -> None:
        for suffix in (_OPEN, _WHOLE):
            self._path(name, suffix).unlink(missing_ok=True)

    def delivery_key(self, name: str) -> str:
        """An idempotency key that lasts until the client has been told. So its retry is not a second file."""
        if key := self.unconfirmed_key(name):
            return key
        key = f"drop {secrets.token_hex(16)}"
        private_folder(self._folder)
        with self._path(name, _NOTE).open("w") as note:
            note.write(key)
            note.flush()
            os.fsync(note.fileno())
        sync_folder(self._folder)
        return key

    def unconfirmed_key(self, name: str) -> str | None:
        with suppress(FileNotFoundError):
            return self._path(name, _NOTE).read_text()
        return None

    def forget_key(self, name: str) -> None:
        self._path(name, _NOTE).unlink(missing_ok=True)

    def _path(self, name: str, suffix: str) -> Path:
        return self._folder / (name.replace("%", "%25") + suffix)
