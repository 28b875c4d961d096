"""Uploaded files. They are kept under random names, so a supplier's file name is never a path."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from datapool.settings import Settings


def upload_path(settings: Settings, key: str) -> Path:
    return settings.home / "uploads" / key


class Upload:
    """A file being written straight to storage. It is deleted on closing unless it was kept."""

    def __init__(self, settings: Settings) -> None:
        self.key = secrets.token_hex(16)
        self._path = upload_path(settings, self.key)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.file: BinaryIO = self._path.open("x+b")
        self._kept = False

    @contextmanager
    def keep(self) -> Iterator[int]:
        """Make the file durable and yield its size. It is kept if the block succeeds."""
        self.file.flush()
        os.fsync(self.file.fileno())
        folder = os.open(self._path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
        yield self._path.stat().st_size
        self._kept = True

    def close(self) -> None:
        if not self._kept:
            self._path.unlink(missing_ok=True)
        self.file.close()
