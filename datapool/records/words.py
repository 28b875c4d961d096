"""The words by which a record is found. Queries are folded in the same way."""

import re
import unicodedata
from functools import lru_cache

from datapool.records.model import AnyRecord, Product

# PostgreSQL's tsvector takes words up to 2 kB, and 1 MB in all.
MAX_WORD_LENGTH = 60
MAX_TEXT_LENGTH = 20_000
# Ends a word that is a whole number.
IDENTIFIER = "#"

_WORD = re.compile(r"[^\W_]+")
_SPACED = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode does not take these apart.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "æ": "ae", "œ": "oe"}
)


def words(text: str) -> list[str]:
    """Letters and digits only, without case or accents."""
    text = text[:MAX_TEXT_LENGTH]
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = text.casefold()
    if not text.isascii():
        text = text.translate(_PLAIN)
    # Most text is ASCII by now, and splitting that is five times as fast as the pattern.
    found = text.encode().translate(_SPACED).decode().split() if text.isascii() else _WORD.findall(text)
    if len(text) > MAX_WORD_LENGTH and max(map(len, found), default=0) > MAX_WORD_LENGTH:
        return [word[:MAX_WORD_LENGTH] for word in found]
    return found


def compact(number: str) -> str:
    """A number without its punctuation, as one word."""
    return "".join(words(number))[:MAX_WORD_LENGTH]


def search_words(record: AnyRecord) -> str:
    """Two lines, of which the second has the words of its descriptions."""
    numbers, names = [record.number], []
    if isinstance(record, Product):
        names += [record.manufacturer or "", record.brand or ""]
        names += [*record.series.values(), *record.type_names.values()]
        for texts in record.texts.values():
            names += texts.keywords
    else:
        numbers.append(record.alternative_number)
    own = [*map(_number_words, filter(None, numbers)), _folded(" ".join(names))]
    descriptions = [texts.short or texts.very_short or texts.long or "" for texts in record.texts.values()]
    return f"{' '.join(filter(None, own))}\n{_folded(' '.join(descriptions))}"


def _number_words(number: str) -> str:
    parts = words(number)
    whole = "".join(parts)[:MAX_WORD_LENGTH]
    return f"{' '.join(parts)} {whole}{IDENTIFIER}" if len(parts) > 1 else whole and whole + IDENTIFIER


# A brand's products have the same names, and a product's articles the same descriptions.
@lru_cache(maxsize=256)
def _folded(text: str) -> str:
    return " ".join(dict.fromkeys(words(text)))
