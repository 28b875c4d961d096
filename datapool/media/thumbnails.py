"""Small copies of pictures, each made when it is first asked for."""

import io
import threading
from pathlib import Path

from datapool.media.store import is_picture, media_key
from datapool.records.model import StoredFile
from datapool.storage import Store

THUMBNAIL_TYPE = "image/webp"
SIDE_PIXELS = 480
# As decoded. A JPEG is decoded at up to an eighth of its width.
MAX_PIXELS = 50_000_000

# One large picture takes hundreds of megabytes, and a page asks for fifty at once.
_one_at_a_time = threading.Lock()


def thumbnail_key(sha256: str) -> str:
    return f"thumbnails/{sha256[:2]}/{sha256}"


def thumbnail(store: Store, file: StoredFile) -> str | None:
    """Its key. None for what is no picture, is broken, or has too many pixels."""
    if not is_picture(file):
        return None
    key = thumbnail_key(file.sha256)
    if stored := store.find(key):
        return key if stored.size else None
    with store.local(media_key(file.sha256)) as original, _one_at_a_time:
        if stored := store.find(key):
            return key if stored.size else None
        # An empty one saves trying again.
        store.put(key, small := _shrink(original, file.type))
    return key if small else None


def _shrink(original: Path, type_: str) -> bytes:
    from PIL import Image, ImageOps

    small = io.BytesIO()
    with original.open("rb") as file:
        try:
            with Image.open(file, formats=[type_.removeprefix("image/").upper()]) as picture:
                picture.draft(None, (SIDE_PIXELS, SIDE_PIXELS))
                if picture.width * picture.height > MAX_PIXELS:
                    return b""
                plain = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            plain.thumbnail((SIDE_PIXELS, SIDE_PIXELS))
            ImageOps.exif_transpose(plain).save(small, "WEBP", quality=80)
        except OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError:
            return b""
    return small.getvalue()
