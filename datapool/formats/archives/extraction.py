"""Where every kind of archive puts its files: under numbers in one folder, and within the limits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from datapool.errors import UnreadableFile
from datapool.formats.archives.member import Member
from datapool.phrases import Phrase, say
from datapool.settings import Settings

CHUNK_BYTES = 1 << 20
MAX_NAME_LENGTH = 1000

_CODE_PAGES = ("cp850", "cp1252", "cp437", "cp852", "cp1250", "cp866")
_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX/|(?:\._[^/]*|\.DS_Store|(?:eh)?Thumbs\.db|desktop\.ini)$)", re.IGNORECASE
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ASK = say("Split the delivery, or ask the pool's operator to raise the limit.")


class Extraction:
    def __init__(self, kind: str, folder: Path, settings: Settings) -> None:
        self.kind, self._folder = kind, folder
        self.max_members, self._max_bytes = settings.max_archive_members, settings.max_unpacked_bytes
        self.members: list[Member] = []
        self._written = 0

    def admit(self, members: int, size: int = 0) -> None:
        """Going by what an archive declares makes the refusal quick. `add` counts the real bytes."""
        if members > self.max_members:
            raise self.too_many()
        if size > self._max_bytes:
            raise self.refusal(
                say(
                    "unpacks to over the limit of {limit:,} bytes. {advice}",
                    limit=self._max_bytes,
                    advice=_ASK,
                )
            )

    def add(self, name: str | bytes, chunks: Iterable[bytes]) -> Member | None:
        """Litter is left unread."""
        first, *others = map(_tidy, _readings(name))
        if _LITTER.search(first):
            return None
        member = Member(first, self._folder / f"member-{len(self.members)}", tuple(others))
        with member.path.open("wb") as file:
            for chunk in chunks:
                self._written += len(chunk)
                self.admit(0, self._written)
                file.write(chunk)
        self.members.append(member)
        return member

    def refusal(self, problem: Phrase) -> UnreadableFile:
        return UnreadableFile(say("The {kind} archive {problem}", kind=self.kind, problem=problem))

    def too_many(self) -> UnreadableFile:
        return self.refusal(
            say(
                "holds over the limit of {limit:,} files and folders. {advice}",
                limit=self.max_members,
                advice=_ASK,
            )
        )

    def locked(self) -> UnreadableFile:
        return self.refusal(say("is protected by a password. Pack it again without one."))

    def damaged(self) -> UnreadableFile:
        return self.refusal(say("is damaged or cut off. Pack and send it again."))

    def unusual(self, usual: str | Phrase) -> UnreadableFile:
        return self.refusal(say("uses an unusual compression. Pack it with {usual}.", usual=usual))


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def _readings(name: str | bytes) -> list[str]:
    if isinstance(name, str):
        return [name]
    try:
        return [name.decode()]
    except UnicodeDecodeError:
        return list(dict.fromkeys(name.decode(code_page, "replace") for code_page in _CODE_PAGES))


def _tidy(name: str) -> str:
    """Fit for a message, and for comparing."""
    name = unicodedata.normalize("NFC", _CONTROL.sub("\ufffd", name[-MAX_NAME_LENGTH:]))
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))
