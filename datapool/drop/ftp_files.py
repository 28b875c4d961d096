"""A supplier's folder as pyftpdlib's file system. No path in it is a path on this machine."""

import io
import os
import posixpath
import stat
from collections.abc import Iterator
from typing import Any

from pyftpdlib.filesystems import AbstractedFS

from datapool.drop.folder import Folder, Item
from datapool.errors import Forbidden, NotFound


class Files(AbstractedFS):  # type: ignore[misc]
    def __init__(self, folder: Folder, control: Any) -> None:
        super().__init__("/", control)
        self.folder = folder
        # pyftpdlib asks for each item of a listing again, while it sends the listing.
        self._listed: dict[str, Item] = {}

    def forget_listing(self) -> None:
        self._listed = {}

    def listdir(self, path: str) -> list[str]:
        items = self.folder.items(path)
        self._listed = {posixpath.join(path, item.name): item for item in items}
        return [item.name for item in items]

    def format_list(self, *arguments: Any, **options: Any) -> Iterator[bytes]:
        return iter(list(super().format_list(*arguments, **options)))

    def format_mlsx(self, *arguments: Any, **options: Any) -> Iterator[bytes]:
        # pyftpdlib spells a mode as Python does, which lftp reads as 0 and gives to its local copy.
        lines = super().format_mlsx(*arguments, **options)
        return iter([line.replace(b"unix.mode=0o", b"unix.mode=0", 1) for line in lines])

    def stat(self, path: str) -> os.stat_result:
        item = self._listed.get(path) or self.folder.find(path)
        return os.stat_result((item.mode, abs(hash(path)), 0, 1, 0, 0, item.size, *[int(item.modified)] * 3))

    lstat = stat

    def isdir(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def isfile(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(path))

    def lexists(self, path: str) -> bool:
        return bool(self._mode(path))

    def _mode(self, path: str) -> int:
        try:
            return self.stat(path).st_mode
        except NotFound:
            return 0

    def getsize(self, path: str) -> int:
        return self.stat(path).st_size

    def getmtime(self, path: str) -> float:
        return self.stat(path).st_mtime

    def realpath(self, path: str) -> str:
        return path

    def chdir(self, path: str) -> None:
        if not self.isdir(path):
            raise NotFound(f"There is no folder {path}.")
        self.cwd = path

    def open(self, path: str, mode: str) -> io.BytesIO:
        """Only for reading: the control connection opens uploads itself."""
        report = io.BytesIO(self.folder.read(path))
        report.name = path
        return report

    def rename(self, source: str, target: str) -> None:
        self.folder.rename(source, target)

    def remove(self, path: str) -> None:
        self.folder.remove(path)

    def mkdir(self, path: str) -> None:
        self.folder.make_folder(path)

    def rmdir(self, path: str) -> None:
        raise Forbidden("Folders cannot be removed.")

    def chmod(self, path: str, _: object) -> None:
        """Modes and times mean nothing here, but clients that set them stop at an error."""

    utime = chmod

    def get_user_by_uid(self, _: int) -> str:
        return "datapool"

    get_group_by_gid = get_user_by_uid
