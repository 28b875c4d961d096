"""Suggestions for a record's own fields. Each holds only if the column's values bear its header out."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from babel import Locale
from babel.core import get_global

from datapool.plans.suggestions.headers import key_of, term
from datapool.plans.suggestions.model import Candidate, Offer
from datapool.plans.suggestions.sources import Source, meaning_so
from datapool.plans.targets import Target
from datapool.records import values
from datapool.records.model import STATUS_NAMES

BY_LANGUAGE = ("texts.short", "texts.long", "texts.keywords", "description", "series", "type_names")
MAX_SHORT_TEXT = 150

# How many of each make the pool's own unit.
_WEIGHTS = {"kg": 1, "g": 1000}
_LENGTHS = {"m": 1, "cm": 100, "mm": 1000}
_HAS_WORD = re.compile(r"[^\W\d]").search
_LOOKS: dict[str, Callable[[str], object]] = {
    "number": lambda text: len(text) <= 64,
    # A GTIN that a spreadsheet has rounded is still one, and its owner should hear of it.
    "gtin": re.compile(r"0|[\d .,-]{8,20}|\d[.,]?\d*E\+\d\d").fullmatch,
    "customs_number": re.compile(r"[\d .]{4,16}").fullmatch,
    "classifications.ETIM.code": re.compile(r"EC\d{6}").fullmatch,
    **dict.fromkeys(("brand", "manufacturer", "texts.short", "texts.long"), _HAS_WORD),
    **dict.fromkeys(("ordering.unit", "ordering.content_unit"), re.compile(r"[^\W\d][\w.]{0,11}").fullmatch),
}


def field_offers(sources: list[Source], targets: Mapping[str, Target], language: str) -> Iterator[Offer]:
    by_name = {key_of(name): target for name, target in targets.items() if "." in name}
    for target in targets.values():
        if target.section == "attributes":
            by_name |= dict.fromkeys(map(key_of, (target.name.partition(".")[2], target.caption)), target)
    for source in _in_context(sources, language):
        named = by_name.get(key_of(source.column.name))
        if named and (source.column.blank or named.takes(source.column.type)):
            yield Offer(named.name, named.caption, source.candidate(assignments=[source.into(named.name)]))
        if not source.header.meaning or (named and named.section != "attributes"):
            continue
        found = targets.get(_target_name(source.header.meaning, source.header.language, language))
        if found and (candidate := _candidate(source, found)):
            yield Offer(found.name, found.caption, candidate, source.rank)


def number_offers(sources: list[Source], target: Target) -> Iterator[Offer]:
    """For a file that calls no column its article number: those that tell its rows apart."""
    for source in sources:
        is_code = source.mostly(re.compile(r"(?=.*\d)[^\s,]{1,40}").fullmatch) and not source.is_a("date")
        distinct = len(set(source.texts)) == len(source.cells) and not any(
            "." in one for one in source.numbers
        )
        if is_code and distinct and source.header.meaning in (None, "gtin", "manufacturer_number"):
            candidate = source.candidate(assignments=[source.into(target.name)])
            yield Offer(target.name, target.caption, candidate, doubtful=True)


def _in_context(sources: list[Source], language: str) -> Iterator[Source]:
    """Some headers mean one thing or another, going by the columns beside them."""

    def has(meaning: str) -> bool:
        return any(source.texts for source in meaning_so(sources, meaning))

    titled = {one.header.language or language for one in meaning_so(sources, "texts.short") if one.texts}
    contents = any(one.is_a("number") for one in meaning_so(sources, "ordering.content_quantity"))
    vague_unit = any(one.header.vague for one in meaning_so(sources, "ordering.unit"))
    is_classified = has("classifications.ETIM.code") and has("classifications.ETIM.release")
    for source in sources:
        match source.header.meaning:
            case "description":
                is_long = not source.mostly(lambda text: len(text) <= MAX_SHORT_TEXT)
                is_long |= (source.header.language or language) in titled
                yield source.meaning("texts.long" if is_long else "texts.short")
            # Beside `350`, a `g` is what is in the pack, and not what is ordered.
            case "ordering.unit" if contents and source.header.vague:
                yield source.meaning("ordering.content_unit")
            case "ordering.content_quantity" if not vague_unit and not has("ordering.content_unit"):
                yield source.meaning("")
            case "height":
                yield source.meaning("dimensions.depth")
            case "dimensions.depth" if has("height") and not has("dimensions.length"):
                yield source.meaning("dimensions.length")
            # A class means nothing without its release.
            case "classifications.ETIM.code" | "classifications.ETIM.release" if not is_classified:
                yield source.meaning("")
            # These dates go to the prices.
            case "valid_from" | "valid_to":
                yield source.meaning("")
            case _:
                yield source


def _target_name(meaning: str, named: str | None, language: str) -> str:
    if meaning not in BY_LANGUAGE or named in (None, language):
        return meaning
    field, _, leaf = meaning.partition(".")
    return ".".join(filter(None, (field, named, leaf)))


def _candidate(source: Source, target: Target) -> Candidate | None:
    meaning, header = source.header.meaning or "", source.header
    if source.column.blank and header.vague:
        return None
    if not (source.column.blank or target.takes(source.column.type)):
        return None
    if meaning in _LOOKS and not source.mostly(_LOOKS[meaning]):
        return None
    if meaning == "delivery_days" and header.vague and "days" not in header.endings:
        return None
    if meaning == "country_of_origin":
        return _mapped(source, target, "Countries", _country) if source.mostly(_country) else None
    if meaning == "status_code":
        return _mapped(source, target, "Statuses", _status) if all(map(_status, source.texts)) else None
    script = None
    if target.section == "dimensions":
        # Without a unit, 500 can be grams as well as kilograms.
        if not (divisor := (_WEIGHTS if target.path[-1] == "weight" else _LENGTHS).get(header.unit or "")):
            return None
        script = f"{source.in_script} / {divisor}" if divisor > 1 else None
    elif target.is_list:
        script = split_script(source, (";", "|", ","))
    return source.candidate(assignments=[source.into(target.name, script)])


def split_script(source: Source, separators: tuple[str, ...]) -> str | None:
    used = next((one for one in separators if any(one in text for text in source.texts)), None)
    return used and f'split({source.in_script}, "{used}")'


def _mapped(
    source: Source, target: Target, name: str, code_of: Callable[[str], str | None]
) -> Candidate | None:
    """A value that stands for no code is mapped to nothing."""
    if not source.texts:
        return None
    mapping = {
        text: code_of(text) or "" for text in sorted(set(source.texts)) if code_of(text) != text.upper()
    }
    assignment = source.into(target.name, mapping=name if mapping else None)
    return source.candidate(assignments=[assignment], value_mappings={name: mapping} if mapping else {})


def _status(text: str) -> str | None:
    return code if (code := values.upper_code(text)) in STATUS_NAMES else term("statuses", text)


def _country(text: str) -> str | None:
    return _countries().get(key_of(text))


@cache
def _countries() -> dict[str, str]:
    """By their names, and by their codes of two and three letters."""
    countries = {code for code in get_global("territory_zones") if code.isalpha() and code != "ZZ"}
    names = {key_of(code): code for code in countries}
    for alias, codes in get_global("territory_aliases").items():
        if (
            alias.isalpha()
            and len(codes) == 1
            and codes[0] in countries
            and (len(alias) == 3 or alias == "UK")
        ):
            names[key_of(alias)] = codes[0]
    for language in ("en", "nl", "de", "fr"):
        names |= {
            key_of(name): code for code, name in Locale(language).territories.items() if code in countries
        }
    return names
