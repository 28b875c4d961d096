"""Field names as people read them."""

from collections.abc import Iterable
from typing import Any

from babel import Locale

from datapool.phrases import mark
from datapool.records.attributes import Attribute
from datapool.translations import language, tell, translated

_WORDS = {
    "gtin": "GTIN",
    "manufacturer_gln": "manufacturer's GLN",
    "product_id": "product",
    "status_code": "status",
    "type_names": "type name",
    "short": "short description",
    "long": "long description",
    "very_short": "very short description",
    "tender": "tender text",
    "restricted_prices": mark("restricted prices"),
    # Parts that only findings name.
    "validity": mark("validity"),
    "supplier": mark("supplier"),
    "mode": mark("mode"),
    # Types of price.
    "net_list": mark("net list"),
    "gros_list": mark("gross list"),
    "nrp": mark("recommended retail"),
    "net_customer": mark("net customer"),
    "net": mark("net"),
    "gross": mark("gross"),
    # Types of relation.
    "accessories": mark("accessories"),
    "consists_of": mark("consists of"),
    "followup": mark("followup"),
    "mandatory": mark("mandatory"),
    "others": mark("others"),
    "predecessor": mark("predecessor"),
    "similar": mark("similar"),
    "sparepart": mark("sparepart"),
}
# Of columns and attributes.
TYPES = {"text": "Text", "number": "Number", "date": "Date", "boolean": "Yes or no"}
# The commonest codes of UN/ECE Recommendations 20 and 21.
UNITS = {
    "BG": "bag",
    "BX": "box",
    "C62": "piece",
    "CMT": "cm",
    "CT": "carton",
    "GRM": "g",
    "H87": "piece",
    "KGM": "kg",
    "LTR": "litre",
    "MMT": "mm",
    "MTK": "m²",
    "MTQ": "m³",
    "MTR": "m",
    "PA": "packet",
    "PCE": "piece",
    "PK": "package",
    "PR": "pair",
    "RO": "roll",
    "SET": "set",
}
_BY_LANGUAGE = (
    "texts",
    "series",
    "type_names",
    "captions",
    "alt_texts",
    "descriptions",
    "names",
    "translations",
)
_NAMED_BY_SUPPLIER = ("classifications", "attributes", "categories", "extra")


def field_label(path: str, attributes: Iterable[Attribute] = ()) -> str:
    """`texts.nl.short` is "Texts · Dutch · short description"."""
    field, _, rest = path.partition(".")
    if field == "attributes":
        rest = attribute_label(rest, attributes)
    if field in _NAMED_BY_SUPPLIER:
        return capitalised(" · ".join(filter(None, [word(field), rest])))
    return capitalised(" · ".join(step_labels(path.split("."))))


def attribute_label(key: str, attributes: Iterable[Attribute]) -> str:
    """`color.nl` is "Colour · Dutch". The key of an attribute that is not defined stays as it is."""
    name, _, its_language = key.partition(".")
    for one in attributes:
        if one.name == name:
            return " · ".join(
                filter(None, [one.caption or name, its_language and language_name(its_language)])
            )
    return key


def captioned(held: dict[str, Any], attributes: Iterable[Attribute]) -> dict[str, Any]:
    """A product's attributes as people read them."""
    shown = {}
    for key, value in held.items():
        label = attribute_label(key, attributes)
        label = f"{label} ({key})" if label != key and label in held else label
        shown[label] = (tell("yes") if value else tell("no")) if isinstance(value, bool) else value
    return shown


def step_labels(steps: list[str]) -> list[str]:
    return [
        language_name(step) if above in _BY_LANGUAGE else step if above in _NAMED_BY_SUPPLIER else word(step)
        for above, step in zip(["", *steps], steps, strict=False)
    ]


def word(name: str) -> str:
    return translated(_WORDS.get(name) or name.replace("_", " "))


def unit_name(code: str | None) -> str:
    return translated(UNITS[code]) if code in UNITS else code or ""


def language_name(code: str) -> str:
    return str(Locale(language.get()).languages.get(code, code))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
