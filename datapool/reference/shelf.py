"""The folder of reference data. Each file is a line of JSON that labels it, and then its content."""

import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar, cast

import msgspec

T = TypeVar("T")
_SUFFIX = ".reference"


class Label(msgspec.Struct, frozen=True):
    kind: Literal["etim", "xsd", "json-schema"]
    # What it is known by. A later file of the same name replaces it.
    name: str
    title: str
    version: str
    contents: str
    file_name: str
    added_at: datetime
    digest: str
    # Of a schema.
    namespace: str = ""
    transactions: tuple[str, ...] = ()


class Item:
    """Mapped into memory: only what is used is read, and it outlives its file's replacement."""

    def __init__(self, descriptor: int) -> None:
        mapped = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
        self.label = msgspec.json.decode(mapped.readline(), type=Label)
        self._content = memoryview(mapped)[mapped.tell() :]
        self._opened: Any = None

    def opened(self, open_content: Callable[[Label, memoryview], T]) -> T:
        if self._opened is None:
            self._opened = open_content(self.label, self._content)
        return cast(T, self._opened)


# By home, and then by the file's identity. No other file can get its inode while it is mapped.
_mapped: dict[Path, dict[tuple[int, int], Item]] = {}


def items(home: Path) -> list[Item]:
    known, present = _mapped.get(home, {}), {}
    for path in sorted(_folder(home).glob(f"*{_SUFFIX}")):
        with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            identity = status.st_ino, status.st_mtime_ns
            present[identity] = known.get(identity) or Item(file.fileno())
    _mapped[home] = present
    return list(present.values())


def put(home: Path, label: Label, content: bytes) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _folder(home).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_folder(home)) as drafts:
        draft = Path(drafts) / "draft"
        with draft.open("wb") as file:
            file.writelines((msgspec.json.encode(label), b"\n", content))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(_path(home, label))


def take_away(home: Path, label: Label) -> None:
    _path(home, label).unlink(missing_ok=True)


def _folder(home: Path) -> Path:
    return home / "reference"


def _path(home: Path, label: Label) -> Path:
    return _folder(home) / f"{label.name}{_SUFFIX}"
