"""Code lists: units, currencies and statuses, and what suppliers commonly write in their place."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

from babel.numbers import list_currencies

from datapool.phrases import mark, say
from datapool.records.entry import Entry
from datapool.records.model import STATUS_NAMES
from datapool.validators.framework import Breach, Rules, declare, on_entries
from datapool.validators.questions import UNKNOWN_VALUE

CodeList = Literal["unit", "currency", "status"]

CODE_REPLACED = declare(
    "code-replaced",
    3,
    "action",
    "A common synonym is replaced by its code",
    "Nothing. Deliver the code to be sure.",
)

# Only for what is not itself a code: `KG` is a keg and `ST` a sheet, so upper-casing is no cure.
_SYNONYMS: dict[CodeList, dict[str, str]] = {
    "unit": {
        "C62": "c62 pce pc pcs piece pieces each ea st stk stks stck stück stueck stuck stuk stuks pièce",
        "KGM": "kgm kg kilo kilogram kilogramm",
        "GRM": "grm g gram gramm",
        "MTR": "mtr m meter metre meters metres lfm",
        "KMT": "km",
        "CMT": "cmt cm",
        "MMT": "mmt mm",
        "MTK": "mtk m2 m² qm",
        "MTQ": "mtq m3 m³",
        "LTR": "ltr l liter litre",
        "MLT": "mlt ml",
        "SET": "set satz",
        "PR": "pr pair paar",
        "BX": "bx box doos",
        "CT": "carton karton",
        "PK": "pk pack pak packung",
        "RO": "roll rol rolle",
        "BG": "bag zak beutel",
    },
    "currency": {"EUR": "€ euro euros", "GBP": "£"},
    "status": {},
}
_UNKNOWN = {
    "unit": mark("{value} is not a unit code."),
    "currency": mark("{value} is not a currency code."),
    "status": mark("{value} is not a status."),
}


@cache
def codes(code_list: CodeList) -> frozenset[str]:
    if code_list == "unit":
        return frozenset(Path(__file__).with_name("units.txt").read_text().partition("\n")[2].split())
    return frozenset(list_currencies() if code_list == "currency" else STATUS_NAMES)


def fits(code: str, fields: list[str]) -> bool:
    """Whether it is a code for one of these fields."""
    return any(code in codes(name) for name in _SYNONYMS if any(name in field for field in fields))


@cache
def _synonyms(code_list: CodeList) -> dict[str, str]:
    return {word: code for code, words in _SYNONYMS[code_list].items() for word in words.split()}


@on_entries(UNKNOWN_VALUE)
def code_lists(entry: Entry, rules: Rules) -> Iterator[Breach]:
    """Each value is reported once, however often the record has it."""
    seen: dict[tuple[CodeList, str], str] = {}
    for code_list, holder, field in _outside_the_lists(entry):
        value = getattr(holder, attribute := field.rpartition(".")[2])
        if (code_list, value) not in seen:
            seen[code_list, value], breach = _resolve(code_list, value, field, entry.key, rules)
            yield breach
        setattr(holder, attribute, seen[code_list, value])


def _resolve(
    code_list: CodeList, value: str, field: str, key: str | None, rules: Rules
) -> tuple[str, Breach]:
    if code := _synonyms(code_list).get(value.casefold().removesuffix(".")):
        return code, Breach(
            say("{value} is read as {code}.", value=value, code=code), field, value, check=CODE_REPLACED
        )
    if rules.choice(UNKNOWN_VALUE, key) == "map":
        code = rules.answers[UNKNOWN_VALUE.code].mapping.get(value)
        if code and code in codes(code_list):
            return code, Breach(say("{value} is mapped to {code}.", value=value, code=code), field, value)
    return value, Breach(say(_UNKNOWN[code_list], value=value[:200]), field, value)


def _outside_the_lists(entry: Entry) -> Iterator[tuple[CodeList, Any, str]]:
    """Each with the object that holds it, and its field."""
    for partial in (entry.article, entry.product):
        if partial and partial.record.status_code not in STATUS_NAMES:
            yield "status", partial.record, "status_code"
    if not entry.article:
        return
    article, units, currencies = entry.article.record, codes("unit"), codes("currency")
    if ordering := article.ordering:
        if ordering.unit and ordering.unit not in units:
            yield "unit", ordering, "ordering.unit"
        if ordering.content_unit and ordering.content_unit not in units:
            yield "unit", ordering, "ordering.content_unit"
    for price in article.prices:
        if price.currency and price.currency not in currencies:
            yield "currency", price, "prices.currency"
        if price.unit and price.unit not in units:
            yield "unit", price, "prices.unit"
    for package in article.packaging:
        if package.unit and package.unit not in units:
            yield "unit", package, "packaging.unit"
