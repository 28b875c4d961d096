"""The store as a folder, on a local disk or on one that all machines mount."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from datapool.storage.store import INCOMING, Stored, private_folder, sync

__all__ = ["FolderStore", "sync"]

_DRAFT = ".draft"


@dataclass(frozen=True)
class FolderStore:
    root: Path

    @property
    def workspace(self) -> Path:
        return self.root / INCOMING

    def put(self, key: str, content: bytes | Path) -> None:
        if isinstance(content, Path) and content.parent == self.workspace:
            with suppress(FileExistsError):  # A link replaces nothing.
                _link(content, self.root / key)
                return
        with _drafted(content, self.root / key) as draft:
            draft.replace(self.root / key)
        sync((self.root / key).parent)

    def add(self, key: str, content: bytes) -> None:
        if not (path := self.root / key).exists():
            with _drafted(content, path) as draft, suppress(FileExistsError):
                path.hardlink_to(draft)
            sync(path.parent)

    def copy(self, key: str, new_key: str) -> None:
        _link(self.root / key, self.root / new_key)

    def open(self, key: str) -> BinaryIO:
        return (self.root / key).open("rb")

    def local(self, key: str) -> AbstractContextManager[Path]:
        return nullcontext(self.cached(key))

    def cached(self, key: str) -> Path:
        (path := self.root / key).stat()
        return path

    def find(self, key: str) -> Stored | None:
        try:
            status = (self.root / key).stat()
        except FileNotFoundError:
            return None
        modified = datetime.fromtimestamp(status.st_ctime, UTC)
        found = Stored(key, status.st_size, modified, f"{status.st_ino:x}-{status.st_mtime_ns:x}")
        return found if stat.S_ISREG(status.st_mode) else None

    def list(self, folder: str) -> Iterator[Stored]:
        # Not `rglob`, which takes a folder that it cannot read for an empty one.
        for parent, _, names in (self.root / folder).walk(on_error=_raise_unless_absent):
            for path in map(parent.joinpath, names):
                if path.suffix != _DRAFT and (found := self.find(str(path.relative_to(self.root)))):
                    yield found

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def remove_leftovers(self, before: datetime) -> None:
        """It makes no copies."""


def _raise_unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error


def _link(source: Path, target: Path) -> None:
    sync(source)
    private_folder(target.parent)
    target.hardlink_to(source)
    sync(target.parent)


@contextmanager
def _drafted(content: bytes | Path, target: Path) -> Iterator[Path]:
    with NamedTemporaryFile(dir=private_folder(target.parent), suffix=_DRAFT, delete=False) as file:
        try:
            if isinstance(content, Path):
                shutil.copyfile(content, file.name)
            else:
                file.write(content)
                file.flush()
            os.fsync(file.fileno())
            yield Path(file.name)
        finally:
            Path(file.name).unlink(missing_ok=True)
