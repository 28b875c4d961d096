"""A file of an upload."""

from pathlib import Path
from typing import NamedTuple

HEAD_BYTES = 64 * 1024


class Member(NamedTuple):
    # As the archive has it, with `/` between folders. It is never a path on disk. A bare file has none.
    name: str
    path: Path
    # Old archives do not say in which code page a name is. These are its readings in the others.
    other_names: tuple[str, ...] = ()

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)


def listed(members: list[Member]) -> str:
    return ", ".join(member.name for member in members[:5]) + (", …" if len(members) > 5 else "")
