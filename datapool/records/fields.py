"""Which fields a record fills, and in which two versions differ."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import astuple

from datapool.records.documents import split_prices
from datapool.records.model import AnyRecord, Article, Language, Model, Product, Texts

RESTRICTED_FIELDS = frozenset({"restricted_prices", "extra"})
# Their keys are parts of their own, such as `texts.nl` and `classifications.ETIM`.
KEYED_FIELDS = frozenset({"texts", "classifications", "attributes"})
# An article and its product each have these, where a row or a BMEcat record has one place for both.
SHARED_FIELDS = ("gtin", "status_code", "texts")


def changed_fields(old: AnyRecord, new: AnyRecord) -> list[str]:
    """Restricted prices have a name of their own, so that a consumer never learns of their changes."""
    changed: list[str] = []
    for field, before, now in zip(new.__struct_fields__, astuple(old), astuple(new), strict=True):
        if before == now:
            continue
        if field in KEYED_FIELDS:
            changed += [f"{field}.{key}" for key in sorted(before | now) if before.get(key) != now.get(key)]
        elif field == "prices":
            sides = zip(split_prices(before), split_prices(now), strict=True)
            changed += [
                name for name, (a, b) in zip(("prices", "restricted_prices"), sides, strict=True) if a != b
            ]
        else:
            changed.append(field)
    return changed


def count_filled(records: Sequence[AnyRecord]) -> Counter[str]:
    """For each field, how many of the records fill it. They are of one kind."""
    counts = _filled_in(records, "")
    by_language: dict[Language, list[Texts]] = defaultdict(list)
    for record in records:
        for language, texts in record.texts.items():
            by_language[language].append(texts)
    for language, some in by_language.items():
        counts.update(_filled_in(some, f"texts.{language}."))
    articles = [record for record in records if isinstance(record, Article)]
    products = [record for record in records if isinstance(record, Product)]
    for field, keys in (
        ("prices", [{price.type for price in one.prices} for one in articles]),
        ("classifications", [one.classifications for one in products]),
        ("attributes", [one.attributes for one in products]),
    ):
        counts.update({f"{field}.{key}": times for key, times in Counter(chain(*keys)).items()})
    return counts


def _filled_in(alike: Sequence[Model], prefix: str) -> Counter[str]:
    """A column at a time."""
    fields = alike[0].__struct_fields__ if alike else ()
    columns = zip(fields, zip(*map(astuple, alike), strict=True), strict=True)
    return +Counter({prefix + field: len(list(filter(None, column))) for field, column in columns})
