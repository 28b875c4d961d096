"""Files under the hash of their content. Who may see one follows from the records that name it."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from datapool.records.model import StoredFile
from datapool.settings import Settings

UNKNOWN_TYPE = "application/octet-stream"
# A browser shows these, and runs nothing in them.
_SHOWN = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavif",
    "image/bmp": rb"BM....\0\0\0\0",
}
_SIGNATURES = _SHOWN | {"image/tiff": rb"II\*\0|MM\0\*", "application/pdf": rb"%PDF-"}
INLINE_TYPES = frozenset(_SHOWN)


def is_picture(file: StoredFile) -> bool:
    return file.type.startswith("image/")


def file_path(settings: Settings, sha256: str) -> Path:
    return settings.home / "media" / sha256[:2] / sha256


def keep(settings: Settings, source: Path) -> StoredFile:
    with source.open("rb") as file:
        head = file.read(16)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        if not (target := file_path(settings, sha256)).exists():
            file.seek(0)
            with whole_or_not(target) as copy:
                shutil.copyfileobj(file, copy)
    types = (name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL))
    return StoredFile(sha256, next(types, UNKNOWN_TYPE), source.stat().st_size)


@contextmanager
def whole_or_not(target: Path) -> Iterator[IO[bytes]]:
    target.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.parent.mkdir(exist_ok=True)
    with NamedTemporaryFile(dir=target.parent, prefix=".", delete=False) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(target)
        finally:
            Path(file.name).unlink(missing_ok=True)
