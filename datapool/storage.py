"""Uploaded files. They are kept under random names, so a supplier's file name is never a path.

A file arrives in `incoming`, and gets a second name in `uploads` just before its provision is committed.
So whatever a killed process leaves behind can be found from `incoming`, and no file is ever copied.
"""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from datapool.errors import PoolError
from datapool.settings import Settings


def upload_path(settings: Settings, key: str) -> Path:
    return settings.home / "uploads" / key


def incoming_folder(settings: Settings) -> Path:
    return settings.home / "incoming"


class Upload:
    """A file being written straight to storage, or one that lies there. Closing deletes it unless kept."""

    def __init__(self, settings: Settings, existing: Path | None = None) -> None:
        self.key = secrets.token_hex(16)
        self.path = private_folder(incoming_folder(settings)) / self.key
        self._kept_path = upload_path(settings, self.key)
        if existing:
            self.path.hardlink_to(existing)
        self.file: BinaryIO = self.path.open("r+b" if existing else "x+b")
        self._in_doubt = False

    @contextmanager
    def keep(self) -> Iterator[int]:
        """Make the file durable and yield its size. It is kept unless the block refuses it."""
        self.file.flush()
        os.fsync(self.file.fileno())
        private_folder(self._kept_path.parent)
        self._kept_path.hardlink_to(self.path)
        # A commit that breaks off may have succeeded. Then the sweeper finds out.
        self._in_doubt = True
        sync_folder(self._kept_path.parent)
        try:
            yield self.path.stat().st_size
        except PoolError:
            self._kept_path.unlink()
            self._in_doubt = False
            raise
        self._in_doubt = False

    def close(self) -> None:
        if not self._in_doubt:
            self.path.unlink(missing_ok=True)
        self.file.close()


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def made_once(path: Path, make: Callable[[], bytes]) -> Path:
    """The file appears whole and private, and of two processes that start together one wins."""
    if not path.exists():
        with (
            NamedTemporaryFile(dir=private_folder(path.parent), buffering=0) as draft,
            suppress(FileExistsError),
        ):
            draft.write(make())
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path


def sync_folder(path: Path) -> None:
    """Make the names in it durable."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def untouched_since(moment: datetime, folder: Path, pattern: str = "*") -> Iterator[Path]:
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):
            if path.stat().st_ctime < moment.timestamp():
                yield path
