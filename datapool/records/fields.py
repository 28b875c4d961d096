"""Which fields a record fills, and in which two versions differ."""

from msgspec.structs import astuple

from datapool.records.documents import split_prices
from datapool.records.model import AnyRecord, Article

RESTRICTED_FIELDS = frozenset({"restricted_prices", "extra"})
# Their keys are parts of their own, such as `texts.nl` and `classifications.ETIM`.
KEYED_FIELDS = frozenset({"texts", "classifications", "attributes"})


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
    filled = [field for field, value in zip(record.__struct_fields__, astuple(record), strict=True) if value]
    for language, texts in record.texts.items():
        named = zip(texts.__struct_fields__, astuple(texts), strict=True)
        filled += [f"texts.{language}.{name}" for name, value in named if value]
    if isinstance(record, Article):
        if record.prices:
            filled += {f"prices.{price.type}" for price in record.prices}
    else:
        filled += [f"classifications.{system}" for system in record.classifications]
        filled += [f"attributes.{name}" for name in record.attributes]
    return filled
