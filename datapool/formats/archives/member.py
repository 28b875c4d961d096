"""A file of an upload."""

from pathlib import Path
from typing import NamedTuple

HEAD_BYTES = 64 * 1024


class Member(NamedTuple):
    # As the archive has it, with `/` between folders. It is never a path on disk. A bare file has none.
    name: str
    path: Path

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]

    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)
