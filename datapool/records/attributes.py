"""The attributes that a supplier defines for its products."""

from typing import Any, Literal

import msgspec

from datapool.phrases import say
from datapool.records import values

AttributeType = Literal["text", "number", "date", "boolean"]


class Attribute(msgspec.Struct, omit_defaults=True):
    """A product holds its value in `attributes`, under `color` or, per language, `color.nl`.

    A number is held as its canonical text, and a date as YYYY-MM-DD.
    """

    name: str
    type: AttributeType
    caption: str = ""
    per_language: bool = False
    # The script by which it is calculated. Then no file can set it.
    rule: str | None = None

    def fitted(self, key: str, given: Any) -> str | bool | None:
        """The value as it is held. Raises ValueError, saying why, if it or its key does not fit."""
        language = key.partition(".")[2]
        if self.per_language and language != values.language(language):
            raise ValueError(say("needs its language in two letters, as in {name}.en", name=self.name))
        if language and not self.per_language:
            raise ValueError(say("names a language, and {name} has one value for all", name=self.name))
        if isinstance(given, list | dict):
            raise ValueError(say("is not a single value"))
        text = str(given).lower() if isinstance(given, bool) else str(given)
        if self.type == "boolean":
            if text.strip().lower() not in ("true", "false", "1", "0", ""):
                raise ValueError(say("is neither true nor false"))
            return values.flag(text) if text.strip() else None
        if self.type == "date":
            day = values.first_day(text)
            if day != values.last_day(text):
                raise ValueError(say("is not a date written as YYYY-MM-DD"))
            return day.isoformat() if day else None
        return values.decimal(text) if self.type == "number" else values.paragraphs(text)


def name_of(key: str) -> str:
    return key.partition(".")[0]
