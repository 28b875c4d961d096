"""The attributes that a supplier defines for its products."""

from typing import Literal

import msgspec


class Attribute(msgspec.Struct, omit_defaults=True):
    """A product holds its value in `attributes`, under `color` or, per language, `color.nl`.

    A number is held as its canonical text, and a date as YYYY-MM-DD.
    """

    name: str
    type: Literal["text", "number", "date", "boolean"]
    caption: str = ""
    per_language: bool = False
    # The script by which it is calculated. Then no file can set it.
    rule: str | None = None
