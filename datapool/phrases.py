"""Messages that are stored before it is known in which language they will be read."""

import msgspec


class Phrase(msgspec.Struct, array_like=True, gc=False):
    """`template` is English, and is the key to its translations. Suppliers' text goes in `values` only."""

    template: str
    values: "dict[str, str | int | Phrase | None]" = {}

    def __str__(self) -> str:
        return self.template.format_map(self.values)

    def __format__(self, _: str) -> str:
        return str(self)


def say(template: str, /, **values: "str | int | Phrase | None") -> Phrase:
    return Phrase(template, values)
