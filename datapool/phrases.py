"""Messages that are stored before it is known in which language they will be read."""

from collections.abc import Sequence

import msgspec


class Phrase(msgspec.Struct, array_like=True, gc=False):
    """`template` is English, and is the key to its translations. Suppliers' text goes in `values` only."""

    template: str
    values: dict[str, str | int | Phrase | None] = {}

    def __str__(self) -> str:
        return self.template.format_map(self.values)

    def __format__(self, _: str) -> str:
        return str(self)


def say(template: str, /, **values: str | int | Phrase | None) -> Phrase:
    return Phrase(template, values)


def all_of(names: Sequence[str]) -> str | Phrase:
    return say("{one} and {other}", one=names[0], other=all_of(names[1:])) if names[1:] else names[0]


def any_of(names: Sequence[str]) -> str | Phrase:
    return say("{one} or {other}", one=names[0], other=any_of(names[1:])) if names[1:] else names[0]


def mark(text: str) -> str:
    """Has a text extracted for translation that is said or translated elsewhere, through a variable."""
    return text


def phrase_of(error: Exception) -> Phrase:
    """What an error was raised with. A library's own wording is passed on as it is."""
    message = error.args[0] if error.args else None
    return message if isinstance(message, Phrase) else say("{problem}", problem=str(error))
