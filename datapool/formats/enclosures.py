"""The files that come with the data, and which of them a record's name for a file means."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from datapool.formats.archives.member import Member

# Of a path, only the file's name and the folders nearest to it are compared.
MAX_COMPARED_PARTS = 8

_URL = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*+:)?//|www\.)([^/?#]*+)([^?#]*+)([^#]*+)", re.IGNORECASE)

Parts = tuple[str, ...]


class Fit(NamedTuple):
    # Several, if different files fit equally well.
    members: list[Member]
    # What tells names apart: a URL's host and query, and the path.
    address: Parts
    # How many parts of the path, from the end, the file's path shares.
    shared: int
    # The name is a path, all of which the file's path ends in.
    is_whole: bool
    # The file lies in no further folder, seen from the top of the archive or from a data file.
    is_rooted: bool
    # The name and the file each have a folder where the other has another.
    contradicts: bool

    @property
    def rank(self) -> tuple[int, bool]:
        """No fit is better than the very path."""
        return MAX_COMPARED_PARTS if self.is_whole and self.is_rooted else self.shared, self.is_whole


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold()).replace("\\", "/")


def _parts(path: str) -> Parts:
    return tuple(part for part in folded(path).split("/") if part not in ("", ".", ".."))


class Enclosures:
    def __init__(self, members: Iterable[Member] = (), data: Iterable[Member] = ()) -> None:
        self.members = list(members)
        # Where a relative path may start: at the top of the archive, or beside a data file.
        self._starts = {(), *(_parts(member.folder) for member in data)}
        # Names that would take another name's file.
        self.barred: set[str] = set()
        self._chosen: dict[tuple[Parts, str], list[Member]] = {}

    def __bool__(self) -> bool:
        return bool(self.members)

    def fit(self, name: str) -> Fit | None:
        """By the longest ending of the path that a file has, which may be just its name."""
        url = _URL.match(name)
        path = unquote(url[2]) if url else name
        parts = _parts(path)
        most = min(len(parts), MAX_COMPARED_PARTS)
        for shared in range(most, 0, -1):
            if members := self._by_ending.get(parts[-shared:]):
                if len(members) > 1:
                    members = self._choose(parts[-shared:], path, whole=shared == len(parts))
                address = (url[1].lower(), url[3], *parts) if url else parts
                whole, rooted = shared == len(parts) and not url, self._is_rooted(members[0], shared)
                return Fit(members, address, shared, whole, rooted, shared < most and not rooted)
        return None

    def first_fit(self, *names: str | None) -> tuple[str, Fit] | None:
        """A record may give a file's name beside its address."""
        return next(((name, fit) for name in names if name and (fit := self.fit(name))), None)

    def member(self, *names: str | None, replacing: bool = False) -> Member | None:
        found = self.first_fit(*names)
        if not found or found[0] in self.barred or len(found[1].members) > 1:
            return None
        return None if replacing and found[1].contradicts else found[1].members[0]

    def _is_rooted(self, member: Member, shared: int) -> bool:
        return _parts(member.name)[:-shared] in self._starts

    @cached_property
    def _by_ending(self) -> dict[Parts, list[Member]]:
        found: dict[Parts, list[Member]] = defaultdict(list)
        for member in self.members:
            paths = [_parts(name)[-MAX_COMPARED_PARTS:] for name in (member.name, *member.other_names)]
            for ending in {parts[start:] for parts in paths for start in range(len(parts))}:
                found[ending].append(member)
        return found

    def _choose(self, ending: Parts, path: str, whole: bool) -> list[Member]:
        """The very path goes first, and then the very letter case. Copies of one file count once."""
        spelling = path.replace("\\", "/").rpartition("/")[2]
        key = (ending, f"{whole} {spelling}")
        if key not in self._chosen:
            members = self._by_ending[ending]
            exact = [one for one in members if whole and self._is_rooted(one, len(ending))]
            members = exact or members
            if len({folded(one.name) for one in members}) == 1:
                members = [one for one in members if one.file_name == spelling] or members
            first, *others = members
            same = all(filecmp.cmp(first.path, other.path, shallow=False) for other in others)
            self._chosen[key] = [first] if same else members
        return self._chosen[key]


def contested(fits: dict[str, Fit]) -> tuple[set[str], set[str]]:
    """Different addresses cannot all mean one file: `a/front.jpg` is not `b/front.jpg`.

    Returns the names that lose their file to one that fits it better, and those that fit equally ill.
    """
    rivals: dict[Member, dict[str, Fit]] = defaultdict(dict)
    for name, fit in fits.items():
        if len(fit.members) == 1:
            rivals[fit.members[0]][name] = fit
    losing, tied = set(), set()
    for named in rivals.values():
        best = max(fit.rank for fit in named.values())
        is_tie = len({fit.address for fit in named.values() if fit.rank == best}) > 1
        for name, fit in named.items():
            if fit.rank < best:
                losing.add(name)
            elif is_tie and not fit.is_whole:
                tied.add(name)
    return losing, tied
