"""Field names as people read them."""

from babel import Locale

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
    "net_list": "net list",
    "gros_list": "gross list",
    "nrp": "recommended retail",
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


def field_label(path: str) -> str:
    """`texts.nl.short` is "Texts · Dutch · short description"."""
    field, _, rest = path.partition(".")
    if field in _NAMED_BY_SUPPLIER:
        return capitalised(" · ".join(filter(None, [word(field), rest])))
    return capitalised(" · ".join(step_labels(path.split("."))))


def step_labels(steps: list[str]) -> list[str]:
    return [
        language_name(step) if above in _BY_LANGUAGE else step if above in _NAMED_BY_SUPPLIER else word(step)
        for above, step in zip(["", *steps], steps, strict=False)
    ]


def word(name: str) -> str:
    return _WORDS.get(name) or name.replace("_", " ")


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
