"""Which fields a record fills, and in which two versions differ."""

from functools import lru_cache
from itertools import compress

from msgspec.structs import astuple

from datapool.records.documents import split_prices
from datapool.records.model import AnyRecord, Article, Texts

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


def filled_fields(record: AnyRecord) -> list[str]:
    filled = list(compress(record.__struct_fields__, astuple(record)))
    for language, texts in record.texts.items():
        filled += compress(_text_fields(language), astuple(texts))
    if isinstance(record, Article):
        filled += {f"prices.{price.type}" for price in record.prices}
    else:
        filled += map("classifications.".__add__, record.classifications)
        filled += map("attributes.".__add__, record.attributes)
    return filled


@lru_cache(maxsize=256)
def _text_fields(language: str) -> list[str]:
    return [f"texts.{language}.{name}" for name in Texts.__struct_fields__]
