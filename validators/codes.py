"""Code lists: units, currencies and statuses, and what suppliers commonly write in their place."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

from babel.numbers import list_currencies

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.records.model import STATUS_NAMES
from datapool.validators.framework import Breach, Rules, declare, on_entries
from datapool.validators.questions import UNKNOWN_VALUE

CodeList: TypeAlias = Literal["unit", "currency", "status"]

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
        "C62": "c62 pce pc pcs piece pieces each st stk stck stück stueck stuk stuks",
        "KGM": "kgm kg kilo kilogram kilogramm",
        "GRM": "grm g gram gramm",
        "MTR": "mtr m meter metre lfm",
        "CMT": "cmt cm",
        "MMT": "mmt mm",
        "MTK": "mtk m2 m² qm",
        "MTQ": "mtq m3 m³",
        "LTR": "ltr l liter litre",
        "MLT": "mlt ml",
        "SET": "set satz",
        "PR": "pair paar",
        "BX": "box doos",
        "CT": "carton karton",
        "PK": "pack pak packung",
        "RO": "roll rol rolle",
        "BG": "bag zak beutel",
    },
    "currency": {"EUR": "€ euro", "GBP": "£"},
    "status": {},
}
_UNKNOWN = {
    "unit": "{value} is not a unit code.",
    "currency": "{value} is not a currency code.",
    "status": "{value} is not a status.",
}


@cache
def codes(code_list: CodeList) -> frozenset[str]:
    if code_list == "unit":
        return frozenset(Path(__file__).with_name("units.txt").read_text().partition("\n")[2].split())
    return frozenset(list_currencies() if code_list == "currency" else STATUS_NAMES)


def is_code(text: str) -> bool:
    return any(text in codes(code_list) for code_list in _SYNONYMS)


@cache
def _synonyms(code_list: CodeList) -> dict[str, str]:
    return {word: code for code, words in _SYNONYMS[code_list].items() for word in words.split()}


@on_entries(UNKNOWN_VALUE)
def code_lists(entry: Entry, rules: Rules) -> Iterator[Breach]:
    """Each value is reported once, however often the record has it."""
    seen: dict[tuple[CodeList, str], str] = {}
    for code_list, holder, attribute, field in _coded_values(entry):
        value = getattr(holder, attribute)
        if value is None or value in codes(code_list):
            continue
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


def _coded_values(entry: Entry) -> list[tuple[CodeList, Any, str, str]]:
    found: list[tuple[CodeList, Any, str, str]] = [
        ("status", partial.record, "status_code", "status_code") for partial in entry.partials
    ]
    if entry.article:
        article = entry.article.record
        if ordering := article.ordering:
            found += (
                ("unit", ordering, "unit", "ordering.unit"),
                ("unit", ordering, "content_unit", "ordering.content_unit"),
            )
        for price in article.prices:
            found += (
                ("currency", price, "currency", "prices.currency"),
                ("unit", price, "unit", "prices.unit"),
            )
        found += [("unit", package, "unit", "packaging.unit") for package in article.packaging]
    return found
