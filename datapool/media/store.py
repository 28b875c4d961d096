"""Files under the hash of their content. Who may see one follows from the records that name it."""

import hashlib
import re
from pathlib import Path

from datapool.records.model import StoredFile
from datapool.storage import Store

MEDIA = "media"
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


def media_key(sha256: str) -> str:
    return f"{MEDIA}/{sha256[:2]}/{sha256}"


def digest_of(source: Path) -> str:
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def keep(store: Store, source: Path) -> StoredFile:
    sha256 = digest_of(source)
    if not store.find(media_key(sha256)):
        store.put(media_key(sha256), source)
    with source.open("rb") as file:
        head = file.read(16)
    types = (name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL))
    return StoredFile(sha256, next(types, UNKNOWN_TYPE), source.stat().st_size)
