"""What the top of a catalogue says about all of its records."""

from collections.abc import Callable
from datetime import date
from typing import Any

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.delivery import OWN_EXPORT, ProvisionType
from datapool.formats.named_values import text_of
from datapool.phrases import phrase_of, say
from datapool.records import values
from datapool.records.json_markup import JsonPath
from datapool.records.model import Language

_TYPES: dict[str | None, ProvisionType] = {"FULL": "complete", "CHANGE": "mutation"}


class Header(msgspec.Struct):
    version: str
    type: ProvisionType
    # In a CHANGE file, an obsolete item is a delete.
    deletes: bool
    # The first is the default.
    languages: list[Language]
    currency: str | None
    territories: list[str]
    valid_from: date | None
    valid_to: date | None
    exported: bool


def read_header(top: dict[str, Any], lines: dict[JsonPath, int], overruled: ProvisionType | None) -> Header:
    def every[T](name: str, convert: Callable[[str], T | None]) -> list[T]:
        given = top.get(name)
        listed = given if isinstance(given, list) else [given]
        try:
            return [found for one in listed if one is not None and (found := convert(text_of(one)))]
        except ValueError as problem:
            line = lines[name,]
            raise UnreadableFile(
                say(
                    "{name} on line {line} {problem}. Correct the header.",
                    name=name,
                    line=line,
                    problem=phrase_of(problem),
                ),
                line,
            ) from None

    def one[T](name: str, convert: Callable[[str], T | None]) -> T | None:
        return next(iter(every(name, convert)), None)

    own_type = _TYPES.get(one("CatalogueType", values.upper_code))
    if not (provision_type := overruled or own_type):
        raise UnreadableFile(
            say(
                "CatalogueType is neither FULL nor CHANGE. Give one of them, or choose the type when "
                "you upload."
            ),
            lines.get(("CatalogueType",)),
        )
    exported = top.get("NameDataCreator") == OWN_EXPORT
    return Header(
        version=(one("SchemaVersion", values.code) or "1.1")[:10],
        type=provision_type,
        deletes=(own_type or provision_type) == "mutation",
        languages=list(dict.fromkeys(every("Language", values.language))) or [values.UNKNOWN_LANGUAGE],
        currency=one("CurrencyCode", values.upper_code),
        territories=sorted(set(every("Country", values.upper_code))),
        # An export must give one, which is only the day that it was made.
        valid_from=None if exported else one("CatalogueValidityStart", values.first_day),
        valid_to=one("CatalogueValidityEnd", values.last_day),
        exported=exported,
    )
