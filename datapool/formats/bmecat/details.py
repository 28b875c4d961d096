"""Identifiers, texts and status."""

from typing import Any

from datapool.formats.bmecat.header import GLN_TYPES, Party
from datapool.formats.bmecat.rules import (
    Convert,
    Reading,
    Rule,
    Rules,
    by_language,
    of_article,
    of_product,
    value,
)
from datapool.formats.bmecat.xml import Element, text_of, type_of
from datapool.records import values
from datapool.records.model import PHASING_IN, PHASING_OUT, STATUS_NAMES, Texts

_GTIN_TYPES = ("", "gtin", "ean", "upc")
# These speak of condition or promotion, `new` too, and not of the life cycle.
_OTHER_STATUSES = ("", "new", "used", "refurbished", "bargain", "core_article", "core_product", "others")
STATUSES = {
    "new_article": PHASING_IN,
    "new_product": PHASING_IN,
    "old_article": PHASING_OUT,
    "old_product": PHASING_OUT,
}
# BMEcat has no type for some, so an export gives the status by its name.
_NAMED_STATUSES: dict[str | None, str] = {name: code for code, name in STATUS_NAMES.items()}


def _texts(reading: Reading, element: Element) -> Texts:
    language = reading.language(element)
    return reading.texts.get(language) or reading.texts.setdefault(language, Texts())


def text(field: str, clean: Convert = values.line) -> Rule:
    def rule(reading: Reading, _: Any, element: Element) -> None:
        if element.get("type"):
            reading.keep(element)
        elif (cleaned := clean(text_of(element))) and cleaned != "-":
            texts = _texts(reading, element)
            if (present := getattr(texts, field)) is None:
                setattr(texts, field, cleaned)
            elif present != cleaned:
                reading.keep(element)

    return rule


def _keyword(reading: Reading, _: Any, element: Element) -> None:
    if keyword := values.line(text_of(element)):
        _texts(reading, element).keywords.append(keyword)


def read_gtin(reading: Reading, target: Any, element: Element) -> None:
    gtin = values.gtin(element.text or "")
    if len(element) or type_of(element) not in _GTIN_TYPES or (gtin and target.gtin not in (None, gtin)):
        reading.keep(element)
    elif gtin:
        target.gtin = gtin
        reading.entry.spellings[gtin] = ((element.text or "").strip(), reading.line(element))


def _manufacturer_reference(reading: Reading, _: Any, element: Element) -> None:
    reference, product = (element.text or "").strip(), reading.product.record
    party = reading.defaults.parties.get(reference) or Party(None, None)
    product.manufacturer = product.manufacturer or party.name
    gln = values.code(reference) if type_of(element) in GLN_TYPES else party.gln
    product.manufacturer_gln = product.manufacturer_gln or gln
    if product.manufacturer_gln != reference:
        reading.keep(element)


def _status(reading: Reading, _: Any, element: Element) -> None:
    if reading.defaults.exported and (named := _NAMED_STATUSES.get(element.text)):
        reading.article.record.status_code = reading.product.record.status_code = named
        return
    if (given := type_of(element)) not in _OTHER_STATUSES:
        status = STATUSES.get(given) or values.line(element.get("type", "")[:200]) or given
        reading.article.record.status_code = reading.product.record.status_code = status
    reading.keep(element)


DETAILS: Rules = {
    "DESCRIPTION_SHORT": text("short"),
    "DESCRIPTION_LONG": text("long", values.paragraphs),
    "REMARKS": text("remarks", values.paragraphs),
    "KEYWORD": _keyword,
    "EAN": of_product(read_gtin),
    "INTERNATIONAL_PID": of_product(read_gtin),
    "SUPPLIER_ALT_PID": of_article("alternative_number", values.code),
    "MANUFACTURER_PID": of_product(value("number", values.code)),
    "MANUFACTURER_NAME": of_product(value("manufacturer", values.code)),
    "MANUFACTURER_IDREF": _manufacturer_reference,
    "MANUFACTURER_TYPE_DESCR": of_product(by_language("type_names")),
    "DELIVERY_TIME": of_article("delivery_days", values.decimal),
    "PRODUCT_STATUS": _status,
}
