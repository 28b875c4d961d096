"""The folder of reference data. Each file is a line of JSON that labels it, and then its content."""

import mmap
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, cast

import msgspec

from datapool.storage import Store

_FOLDER, _SUFFIX = "reference", ".reference"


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

    def __init__(self, path: Path) -> None:
        with path.open("rb", buffering=0) as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.label = msgspec.json.decode(mapped.readline(), type=Label)
        self._content = memoryview(mapped)[mapped.tell() :]
        self._opened: Any = None

    def opened[T](self, open_content: Callable[[Label, memoryview], T]) -> T:
        if self._opened is None:
            self._opened = open_content(self.label, self._content)
        return cast(T, self._opened)


# By store, and then by the file's key and version.
_mapped: dict[Store, dict[tuple[str, str], Item]] = {}


def items(store: Store) -> list[Item]:
    known, present = _mapped.get(store, {}), {}
    for stored in sorted(store.list(_FOLDER)):
        if stored.key.endswith(_SUFFIX):
            identity = stored.key, stored.version
            with suppress(FileNotFoundError):
                present[identity] = known.get(identity) or Item(store.cached(stored.key))
    _mapped[store] = present
    return list(present.values())


def put(store: Store, label: Label, content: bytes) -> None:
    store.put(_key(label), msgspec.json.encode(label) + b"\n" + content)


def take_away(store: Store, label: Label) -> None:
    store.delete(_key(label))


def _key(label: Label) -> str:
    return f"{_FOLDER}/{label.name}{_SUFFIX}"
