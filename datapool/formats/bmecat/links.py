"""What a record points at: media and other articles."""

import re
from copy import copy
from typing import Any

from datapool.formats.bmecat.rules import Reading, Rules, by_language, set_aside, udx, value
from datapool.formats.bmecat.xml import Element
from datapool.phrases import phrase_of, say
from datapool.records import values
from datapool.records.model import Media, Relation

_ABSOLUTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\.")


def read_media(reading: Reading, _: Any, element: Element) -> None:
    """One element can name a file for each language."""
    media = Media()
    sources = reading.set_aside = []
    reading.fill_part(media, element, _MEDIA, reading.product, "media")
    found = False
    for source in sources:
        if (name := (source.text or "").strip()) not in ("", "-"):
            media = copy(media) if found else media
            media.source, found = _under_root(name, reading.defaults.media_root), True
            media.language = reading.language(source) if source.get("lang") else None
            reading.product.record.media.append(media)
    if not found:
        reading.keep(element)


def _under_root(source: str, root: str) -> str:
    if not root.strip("./") or _ABSOLUTE.match(source):
        return source
    return f"{root.rstrip('/')}/{source.lstrip('/')}"


def read_reference(reading: Reading, _: Any, element: Element) -> None:
    relation = Relation(type=element.get("type", "").strip().lower() or "others")
    reading.fill(relation, element, _REFERENCE)
    try:
        relation.quantity = values.decimal(element.get("quantity", ""))
    except ValueError as problem:
        reading.flaw(
            "value",
            element,
            "relations.quantity",
            say("has a quantity that {problem}", problem=phrase_of(problem)),
        )
        reading.product.hold("relations")
    if relation.number:
        reading.product.record.relations.append(relation)
    else:
        reading.keep(element)


def read_predecessor(reading: Reading, _: Any, element: Element) -> None:
    if number := values.code(element.text or ""):
        reading.product.record.relations.append(Relation("predecessor", number))


_MEDIA: Rules = {
    "MIME_SOURCE": set_aside,
    "MIME_TYPE": value("type"),
    "MIME_PURPOSE": value("purpose"),
    "MIME_DESCR": by_language("captions"),
    "MIME_ALT": by_language("alt_texts"),
    "MIME_ORDER": value("order", values.whole),
} | udx(
    {
        "MIME_SOURCE": set_aside,
        "MIME_CODE": value("code"),
        "MIME_FILENAME": value("file_name"),
        "MIME_DESIGNATION": by_language("captions"),
        "MIME_ALT": by_language("alt_texts"),
        "MIME_ORDER": value("order", values.whole),
    }
)
_REFERENCE: Rules = {
    "PROD_ID_TO": value("number", values.code),
    "REFERENCE_DESCR": by_language("descriptions"),
}
