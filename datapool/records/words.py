"""The words by which a record is found. Queries are folded in the same way."""

import re
import unicodedata

from datapool.records.model import AnyRecord, Product

# PostgreSQL's tsvector takes words up to 2 kB, and 1 MB in all.
MAX_WORD_LENGTH = 60
MAX_TEXT_LENGTH = 20_000

_WORD = re.compile(r"[^\W_]+")
_SPACED = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_ACCENTS = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Letters and digits only, without case or accents."""
    text = text[:MAX_TEXT_LENGTH]
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = text.casefold()
    # Most text is ASCII by now, and splitting that is five times as fast as the pattern.
    found = text.encode().translate(_SPACED).decode().split() if text.isascii() else _WORD.findall(text)
    return (
        found
        if max(map(len, found), default=0) <= MAX_WORD_LENGTH
        else [word[:MAX_WORD_LENGTH] for word in found]
    )


def compact(number: str) -> str:
    """A number without its punctuation, as one word."""
    return "".join(words(number))[:MAX_WORD_LENGTH]


def search_words(record: AnyRecord) -> str:
    """An article is also found by its product's words, so it needs only its own."""
    number = record.number or ""
    sources = [number, compact(number)]
    for texts in record.texts.values():
        sources.append(texts.short or texts.very_short or texts.long or "")
    if isinstance(record, Product):
        sources += [record.manufacturer or "", record.brand or ""]
        sources += [*record.series.values(), *record.type_names.values()]
        for texts in record.texts.values():
            sources += texts.keywords
    else:
        sources.append(record.alternative_number or "")
    return " ".join(dict.fromkeys(words(" ".join(sources))))
