"""How a format finds its data among an upload's files."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from datapool.formats.archives.member import Member
from datapool.formats.delivery import Delivery, ProvisionType
from datapool.settings import Settings

type Opened = AbstractContextManager[Delivery]

# White space, byte order marks, and the zero bytes of UTF-16.
BEFORE_TEXT = b" \t\r\n\xef\xbb\xbf\xff\xfe\x00"
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_SCHEMA = re.compile(rb'<\w++:schema\s|"\$schema"\s*+:\s*+"https?://json-schema\.org/')


class Data(NamedTuple):
    """What gives one delivery."""

    members: list[Member]
    # Takes a scratch folder, the overruled type and the settings.
    open: Callable[[Path, ProvisionType | None, Settings], Opened]


class Format(Protocol):
    def find(self, members: list[Member]) -> list[Data]: ...


class OneFile(NamedTuple):
    """A format whose file is known by its first bytes."""

    recognises: Callable[[bytes], bool]
    open: Callable[[Path, Path, ProvisionType | None, Settings], Opened]

    def find(self, members: list[Member]) -> list[Data]:
        return [Data([one], partial(self.open, one.path)) for one in members if self.recognises(one.head())]


class FileSet(NamedTuple):
    """A format of several files, which prescribes their names. It gets those without their folders."""

    recognises: Callable[[list[str]], bool]
    open: Callable[[dict[str, Path], ProvisionType | None, Settings], Opened]

    def find(self, members: list[Member]) -> list[Data]:
        if not self.recognises([member.file_name for member in members]):
            return []
        own = [member for member in members if self.recognises([member.file_name])]
        if len({member.file_name.casefold() for member in own}) == len(own):
            return [self._data(own, members)]
        # A name comes twice, so each folder is a set of its own.
        return [
            self._data([one for one in own if one.folder == at], [one for one in members if one.folder == at])
            for at in sorted({member.folder for member in own})
        ]

    def _data(self, own: list[Member], near: list[Member]) -> Data:
        paths = {member.file_name: member.path for member in near}
        return Data(own, lambda _, overruled, settings: self.open(paths, overruled, settings))


def is_xml(head: bytes) -> bool:
    return head.lstrip(BEFORE_TEXT).startswith(b"<")


def is_schema(head: bytes) -> bool:
    return bool(_SCHEMA.search(head))


def with_root(name: str) -> Callable[[bytes], bool]:
    """Recognises XML by its root element, with any prefix and in any letter case."""
    root = re.compile(rb"<(?:[\w.-]++:)?%b[\s/>]" % name.encode(), re.IGNORECASE)

    def recognises(head: bytes) -> bool:
        text = _COMMENT.sub(b"", head.replace(b"\x00", b"")) if is_xml(head) else b""
        # A schema's documentation may quote the root element.
        return bool(root.search(text)) and not is_schema(text)

    return recognises
