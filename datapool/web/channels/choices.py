"""What the editor's pick lists offer, each as pairs of value and caption."""

from functools import cache

from babel import Locale

from datapool.records import values
from datapool.records.model import PUBLIC_PRICE_TYPES, STATUS_NAMES
from datapool.reports.labels import TYPES, UNITS
from datapool.scripts import FUNCTIONS, identifier_of
from datapool.validators.codes import codes

__all__ = ["FUNCTIONS", "TYPES", "identifier_of"]

Options = list[tuple[str, str]]

SEPARATORS = [
    ("", "Find it in each file"),
    (";", "Semicolon"),
    (",", "Comma"),
    ("\t", "Tab"),
    ("|", "Vertical bar"),
]
ENCODINGS = [
    ("", "Find it in each file"),
    ("utf-8", "Unicode"),
    ("cp1252", "Western European (Windows)"),
    ("cp1250", "Central European (Windows)"),
    ("cp1251", "Cyrillic (Windows)"),
    ("cp1253", "Greek (Windows)"),
    ("cp1254", "Turkish (Windows)"),
    ("cp1257", "Baltic (Windows)"),
    ("cp850", "Western European (DOS)"),
    ("mac_roman", "Western European (Mac)"),
]
_PRICE_TYPES = {
    "net_list": "List price",
    "gros_list": "List price with VAT",
    "nrp": "Recommended retail price",
    "net_customer": "Purchase price",
}


def fixed_values(section: str, target: str) -> Options:
    """The usual ones. Others can be typed."""
    if (section, target) == ("prices", "type"):
        return [
            (name, f"{caption}, {'public' if name in PUBLIC_PRICE_TYPES else 'restricted'}")
            for name, caption in _PRICE_TYPES.items()
        ]
    if target == "status_code":
        return list(STATUS_NAMES.items())
    return list(UNITS.items()) if target.endswith("unit") and section != "features" else []


def currencies() -> Options:
    return [(code, code) for code in sorted(codes("currency"))]


@cache
def languages() -> Options:
    names = Locale("en").languages.items()
    known = [(code, name) for code, name in names if len(code) == 2 and values.language(code) == code]
    return sorted(known, key=lambda pair: pair[1])
