"""Raw cells, and how they are read as text and as yes or no."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

from datapool.phrases import Phrase, say

# Both are white space to `str.strip`.
CELL_SEPARATOR = "\x1f"
# Goes before a fraction that the file holds as a number, so that its point is surely a decimal point.
NATIVE = "\x1e"

# Excel's errors, also as its Dutch, German and French editions save them.
_ERROR = re.compile(
    r"#(N/[AB]|NV|(DIV/0|DEEL/0|NULL|LEEG|NUL|NUM|GETAL|ZAHL|NOMBRE|REF|VERW|BEZUG|SPILL|CALC)!"
    r"|(VALUE|WAARDE|WERT|VALEUR)!|(NAME|NAAM|NOM)\?|#{4,})"
)
# How codes and formula-like texts are kept from Excel. The apostrophe of `'t Hoekje` is no such thing.
_GUARDED = re.compile(r"""'([=+@-].*|[\d€$£][^a-z']*)|="([^"]*)\"""", re.DOTALL)
_RUINED = re.compile(r"\d([.,]\d+)?[Ee]\+[1-9]\d")
_WITH_POINT = re.compile(r"\d{5,}\.0")
_FLAGS = {
    **dict.fromkeys(("1", "x", "y", "yes", "true", "j", "ja", "waar", "wahr", "oui", "vrai"), True),
    **dict.fromkeys(("0", "n", "no", "false", "nee", "onwaar", "nein", "falsch", "non", "faux"), False),
    "-": None,
}


class Reader(Protocol):
    """Gives a raw cell's value, or None for a blank one.

    A ValueError holds a phrase that continues a sentence whose subject is the value.
    """

    # All besides the cell itself that decides what it gives.
    convention: str

    def __call__(self, cell: str, /) -> Any: ...


def as_reader(read: Callable[[str], Any], convention: str) -> Reader:
    reader = cast(Reader, read)
    reader.convention = convention
    return reader


def storable(text: str) -> str:
    """Without the characters that have a meaning in a row, or that PostgreSQL refuses."""
    if CELL_SEPARATOR in text or NATIVE in text or "\0" in text:
        return text.replace(CELL_SEPARATOR, " ").replace(NATIVE, " ").replace("\0", "")
    return text


def bare(cell: str) -> str:
    """The cell as a spreadsheet shows it."""
    text = cell.strip()
    if text[:1] in "'=#":
        if _ERROR.fullmatch(text):
            raise ValueError(say("is a spreadsheet's error: mend the formula in that cell"))
        if guarded := _GUARDED.fullmatch(text):
            return (guarded[1] or guarded[2]).strip()
    return text


def read_text(cell: str) -> str | None:
    text = bare(cell)
    if "+" in text and _RUINED.fullmatch(text):
        raise ValueError(
            say(
                "is a long code that a spreadsheet has rounded: format the column as text, and enter its "
                "codes again"
            )
        )
    # Some programs write every number with a decimal, codes too.
    return (text[:-2] if text.endswith(".0") and _WITH_POINT.fullmatch(text) else text) or None


def read_boolean(cell: str) -> bool | None:
    text = bare(cell).lower()
    if text and text not in _FLAGS:
        raise ValueError(say("is neither yes nor no"))
    return _FLAGS.get(text)


def settled(shown: set[str], setting: str | None) -> str | None:
    """A column's convention. `shown` are those about which some value in it leaves no doubt."""
    claims = shown | {setting} if setting else shown
    return min(claims) if len(claims) == 1 else None


class Ambiguous(ValueError):
    """A value with two readings, by the convention under which each holds."""

    def __init__(self, readings: Mapping[str, object]) -> None:
        self.readings = readings

    def resolve(self, shown: set[str], setting: str | None, name: Phrase) -> Any:
        if convention := settled(shown, setting):
            return self.readings[convention]
        if len(shown) > 1:
            remedy = say("its column is written both ways, so write all of it one way")
        elif shown:
            remedy = say("its column contradicts the channel's {setting}, so mend one of them", setting=name)
        else:
            remedy = say("nothing in its column settles that, so set the channel's {setting}", setting=name)
        one, other = map(str, self.readings.values())
        raise ValueError(say("can mean {one} or {other}: {remedy}", one=one, other=other, remedy=remedy))
