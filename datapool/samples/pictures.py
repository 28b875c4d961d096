"""Simple pictures and leaflets for the files that the sample products name."""

import io
import zlib
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from datapool.samples.generator import SampleProduct

_SIZE = (640, 480)
_COLOURS = ("#0f5c6e", "#b4531a", "#3d6b2f", "#5b4a9e", "#9c2f4f", "#1f5fae")
_BODY, _METAL, _INK = "#f1f3f5", "#aab2bb", "#39424e"

# By family: boxes as left, top, right, bottom and corner radius. No fill stands for the maker's colour.
_Box = tuple[int, int, int, int, int, str | None]
_SHAPES: dict[str, list[_Box]] = {
    "MCB": [(260, 40, 380, 400, 12, _BODY), (280, 190, 360, 260, 6, None), (300, 65, 340, 105, 20, _METAL)],
    "RCD": [(200, 40, 440, 400, 12, _BODY), (225, 190, 340, 260, 6, None), (370, 130, 410, 170, 20, _METAL)],
    "SKT": [
        *((150, 50, 490, 390, 30, None), (200, 100, 440, 340, 120, _BODY)),
        *((260, 205, 290, 235, 15, _INK), (350, 205, 380, 235, 15, _INK)),
    ],
    "LED": [(150, 50, 490, 390, 170, None), (190, 90, 450, 350, 130, "#fff3c4")],
    "BV": [
        *((120, 220, 520, 320, 8, _METAL), (300, 130, 340, 220, 4, _METAL)),
        *((230, 185, 410, 355, 85, "#d9b85c"), (280, 100, 540, 140, 18, None)),
    ],
    "FT": [(130, 250, 510, 360, 10, _METAL), (265, 70, 375, 270, 10, _METAL), (250, 60, 390, 110, 8, None)],
    "TAP": [
        (210, 130, 300, 390, 16, _METAL),
        (210, 180, 470, 235, 24, _METAL),
        (210, 80, 400, 120, 18, None),
    ],
    "RAD": [(100, 110, 540, 330, 8, None), *((x, 70, x + 50, 370, 24, _BODY) for x in range(120, 480, 70))],
    "CP": [(280, 40, 360, 400, 8, _METAL), (190, 90, 450, 350, 130, None), (270, 170, 370, 270, 50, _BODY)],
    "FAN": [(150, 50, 490, 390, 30, None), *((190, y, 450, y + 30, 14, _BODY) for y in range(90, 330, 57))],
}


def files_of(product: SampleProduct) -> dict[str, bytes]:
    drawn = _drawn(product.family.code, product.maker.brand)
    return {product.maker_number + ending: content for ending, content in drawn.items()}


@cache
def _drawn(family: str, brand: str) -> dict[str, bytes]:
    colour, shapes = _COLOURS[zlib.crc32(brand.encode()) % len(_COLOURS)], _SHAPES[family]
    front = _draw([(*shape[:5], shape[5] or colour) for shape in shapes], brand)
    back = _draw([(*shape[:5], _METAL) for shape in shapes[:2]], brand)
    outline = _draw([(*shape[:5], "white") for shape in shapes], brand)
    return {
        ".jpg": _saved(front, "JPEG"),
        "-back.jpg": _saved(back, "JPEG"),
        "-drawing.png": _saved(outline, "PNG"),
        ".pdf": _saved(front, "PDF"),
        "-fitting.pdf": _saved(outline, "PDF"),
    }


def _draw(boxes: list[_Box], caption: str) -> Image.Image:
    picture = Image.new("RGB", _SIZE, "white")
    pen = ImageDraw.Draw(picture)
    for left, top, right, bottom, radius, fill in boxes:
        pen.rounded_rectangle((left, top, right, bottom), radius, fill, _INK, width=4)
    pen.text((320, 440), caption, _INK, ImageFont.load_default(30), anchor="mm")
    return picture


def _saved(picture: Image.Image, format_: str) -> bytes:
    picture.save(buffer := io.BytesIO(), format_)
    return buffer.getvalue()
