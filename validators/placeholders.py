"""Level 3: what people and programs write where they have no value."""

from collections.abc import Iterator

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.records.model import Texts
from datapool.validators.framework import Breach, Rules, declare, on_entries

_WORDS = frozenset(
    [
        *("n/a", "n.a.", "n.a", "tbd", "t.b.d.", "tba", "todo", "unknown", "not available", "not applicable"),
        *("nvt", "n.v.t.", "n.v.t", "onbekend", "k.a.", "k. a.", "n.v.", "unbekannt", "keine angabe"),
        *("null", "(null)", "<null>", "none", "undefined", "\\n", "[object object]"),
        *("#n/a", "#n/b", "#nv", "#ref!", "#value!", "#name?", "#waarde!", "#wert!", "#bezug!"),
        *(mark * times for mark in "?-._*/\N{EN DASH}" for times in range(1, 11)),
        *("x" * times for times in range(3, 16)),
    ]
)
# Articles with one manufacturer's number share a product, so more is suspect there.
_NO_MANUFACTURER_NUMBER = _WORDS | {
    *("na", "nan", "xx", "geen", "ohne", "keine", "diverse", "divers", "various", "dummy"),
    *("0" * times for times in range(2, 16)),
}
_LONGEST = max(map(len, _NO_MANUFACTURER_NUMBER))

_PRODUCT_NAMES = ("manufacturer", "brand", "customs_number", "country_of_origin")
_ARTICLE_NAMES = ("alternative_number", "discount_group")
_TEXTS = ("short", "long", "very_short", "tender", "remarks")
_LEFT_OUT = say("This stands in for a value. It is left out, and MASTER keeps any that it has.")

PLACEHOLDER = declare(
    "placeholder",
    3,
    "warning",
    "A text, name or number is a placeholder",
    "Give the real value, or leave the field empty.",
)


@on_entries(
    declare(
        "placeholder-number",
        3,
        "error",
        "A record's own number is a placeholder",
        "Give it your article number.",
    )
)
def placeholder_number(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.key and entry.key.lower() in _WORDS and entry.intent != "delete":
        yield Breach(say("This stands in for a number."), "number", entry.key)


@on_entries(PLACEHOLDER, having="product")
def placeholder_manufacturer_number(entry: Entry, _: Rules) -> Iterator[Breach]:
    product = entry.product
    if product and (number := product.record.number) and number.lower() in _NO_MANUFACTURER_NUMBER:
        product.record.number = None
        product.hold("number")
        yield Breach(_LEFT_OUT, "manufacturer_number", number)


@on_entries(PLACEHOLDER)
def placeholder_names(entry: Entry, _: Rules) -> Iterator[Breach]:
    for partial, fields in ((entry.product, _PRODUCT_NAMES), (entry.article, _ARTICLE_NAMES)):
        if partial:
            for field in fields:
                if (name := getattr(partial.record, field)) and name.lower() in _WORDS:
                    setattr(partial.record, field, None)
                    partial.hold(field)
                    yield Breach(_LEFT_OUT, field, name)


@on_entries(PLACEHOLDER)
def placeholder_texts(entry: Entry, _: Rules) -> Iterator[Breach]:
    for language, texts in list(entry.texts):
        for kind in _TEXTS:
            if (text := getattr(texts, kind)) and len(text) <= _LONGEST and text.lower() in _WORDS:
                _drop_text(entry, language, kind, text)
                yield Breach(_LEFT_OUT, f"texts.{language}.{kind}", text)


def _drop_text(entry: Entry, language: str, kind: str, text: str) -> None:
    # Found first, as an article and its product may share one object.
    for partial in [
        one for one in entry.partials if getattr(one.record.texts.get(language), kind, None) == text
    ]:
        partial.hold(f"texts.{language}.{kind}")
        if texts := partial.record.texts.get(language):
            setattr(texts, kind, None)
            if texts == Texts():
                del partial.record.texts[language]
