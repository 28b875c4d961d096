"""Small copies of pictures, each made when it is first asked for."""

import io
import threading
from pathlib import Path

from datapool.media.store import file_path, is_picture, whole_or_not
from datapool.records.model import StoredFile
from datapool.settings import Settings

THUMBNAIL_TYPE = "image/webp"
SIDE_PIXELS = 480
# As decoded. A JPEG is decoded at up to an eighth of its width.
MAX_PIXELS = 50_000_000

# One large picture takes hundreds of megabytes, and a page asks for fifty at once.
_one_at_a_time = threading.Lock()


def thumbnail(settings: Settings, file: StoredFile) -> Path | None:
    """None for what is no picture, is broken, or has too many pixels."""
    if not is_picture(file):
        return None
    path = settings.home / "thumbnails" / file.sha256[:2] / file.sha256
    if not path.exists():
        with _one_at_a_time:
            if not path.exists():
                small = _shrink(file_path(settings, file.sha256), file.type)
                # An empty one saves trying again.
                with whole_or_not(path) as target:
                    target.write(small)
    return path if path.stat().st_size else None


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
        except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
            return b""
    return small.getvalue()
