"""Two versions of a record, value by value."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from datapool.records.attributes import Attribute
from datapool.records.model import (
    STATUS_NAMES,
    AnyRecord,
    Article,
    DecimalText,
    Feature,
    Media,
    Ordering,
    Package,
    Price,
    Product,
    Relation,
    is_etim,
)
from datapool.reference import Reference
from datapool.reports.labels import capitalised, captioned, step_labels, word
from datapool.translations import figure, tell, translated

Label = tuple[str, ...]

_DECIMAL_FIELDS = {
    field.name
    for part in (Article, Ordering, Package, Relation)
    for field in msgspec.structs.fields(part)
    if field.type == DecimalText | None
}


class Difference(NamedTuple):
    label: str
    old: str | None
    new: str | None
    # Of an ETIM feature that the label names in words.
    code: str | None = None


class _Worded(NamedTuple):
    feature_name: str | None
    value: str | None


def differences(
    old: AnyRecord | None, new: AnyRecord | None, reference: Reference, attributes: Collection[Attribute] = ()
) -> list[Difference]:
    """Codes are compared, and only then put into words."""
    before, after = _values(old, attributes), _values(new, attributes)
    old_words, new_words = dict(_etim_words(old, reference)), dict(_etim_words(new, reference))
    found = []
    for label in _in_field_order(before, after, new or old):
        if before.get(label) == after.get(label):
            continue
        was = old_words.get(label, _Worded(None, before.get(label)))
        now = new_words.get(label, _Worded(None, after.get(label)))
        name = now.feature_name or was.feature_name
        shown = (label[1], name) if name else label
        found.append(
            Difference(capitalised(" · ".join(shown)), was.value, now.value, label[-1] if name else None)
        )
    if not found and old != new:
        found.append(Difference(tell("Order of media or features"), tell("as before"), tell("changed")))
    return found


def _etim_words(record: AnyRecord | None, reference: Reference) -> Iterator[tuple[Label, _Worded]]:
    for system, one in record.classifications.items() if isinstance(record, Product) else ():
        if not is_etim(system):
            continue
        wording = reference.wording(one)
        above = (word("classifications"), step_labels(["classifications", system])[1])
        if wording.class_name:
            yield (*above, word("code")), _Worded(None, f"{wording.class_name} ({one.code})")
        for step, feature in _numbered((_named(feature)[0], feature) for feature in one.features):
            codes = "".join(f" ({code})" for code in wording.value_codes(feature))
            said = () if wording.details(feature) else ("details",)
            rest = _rest(feature, "values", "unit", "name" if feature.name else "code", *said)
            value = wording.value(feature) + codes + rest
            yield (*above, word("features"), step), _Worded(wording.name(feature), value)


def _in_field_order(
    before: dict[Label, str], after: dict[Label, str], record: AnyRecord | None
) -> list[Label]:
    order = [word(field) for field in record.__struct_fields__] if record else []
    return sorted(before | after, key=lambda label: order.index(label[0]))


def _values(record: AnyRecord | None, attributes: Collection[Attribute]) -> dict[Label, str]:
    if isinstance(record, Product):
        record = msgspec.structs.replace(record, attributes=captioned(record.attributes, attributes))
    return dict(_flatten(record, (), "")) if record else {}


def _flatten(value: Any, label: Label, above: str) -> Iterator[tuple[Label, str]]:
    """List items are named by what identifies them, so that one more does not shift the others."""
    if isinstance(value, msgspec.Struct):
        for field in value.__struct_fields__:
            yield from _flatten(getattr(value, field), (*label, word(field)), field)
    elif isinstance(value, dict):
        for key, item in sorted(value.items()):
            shown = str(item) if item == 0 else item or tell("yes")
            yield from _flatten(shown, (*label, step_labels([above, key])[1]), "extra")
    elif isinstance(value, list) and value and not isinstance(value[0], str):
        for name, item in _numbered(map(_named, value)):
            yield from _flatten(item, (*label, name), "extra")
    elif isinstance(value, list) and value:
        yield label, " | ".join(map(str, value))
    elif value and above in _DECIMAL_FIELDS:
        yield label, figure(value)
    elif value or (value == 0 and value is not False):
        yield (
            label,
            f"{value} ({translated(STATUS_NAMES[value])})"
            if above == "status_code" and value in STATUS_NAMES
            else str(value),
        )


def _numbered(items: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    seen: Counter[str] = Counter()
    for name, item in items:
        seen[name] += 1
        yield (name if seen[name] == 1 else f"{name} ({seen[name]})"), item


def _named(item: Any) -> tuple[str, Any]:
    if isinstance(item, Price):
        scale = None if item.from_quantity == "1" else item.from_quantity
        name = tell("{type} from {scale}", type=word(item.type), scale=scale) if scale else word(item.type)
        return name, describe_price(item)
    if isinstance(item, Feature):
        shown = " ".join(filter(None, [" | ".join(item.values) or tell("no value"), item.unit]))
        return item.name or item.code or tell("feature"), shown + _rest(
            item, "values", "unit", "name" if item.name else "code"
        )
    if isinstance(item, Media):
        stored = item.stored
        file = (
            tell("file of {size:,} bytes, checksum {sum}", size=stored.size, sum=stored.sha256[:8])
            if stored
            else ""
        )
        said = [_rest(item, "source", "stored").strip(" ()"), file]
        return item.source or "", ", ".join(filter(None, said)) or tell("listed")
    if isinstance(item, Relation):
        rest = _rest(item, "type", "number").strip(" ()")
        return f"{word(item.type or '')} {item.number}", rest or tell("listed")
    return getattr(item, "unit", None) or tell("item"), item


def _rest(item: msgspec.Struct, *shown: str) -> str:
    said = set(map(word, shown))
    rest = [f"{' '.join(label)}: {text}" for label, text in _flatten(item, (), "") if label[0] not in said]
    return f" ({', '.join(rest)})" if rest else ""


def describe_price(price: Price) -> str:
    amount = price.amount or ""
    if len(amount.partition(".")[2]) == 1:
        amount += "0"
    parts = [
        " ".join(
            filter(None, [figure(amount), price.currency, "per", figure(price.quantity or ""), price.unit])
        ),
        price.valid_from and tell("from {day}", day=str(price.valid_from)),
        price.valid_to and tell("until {day}", day=str(price.valid_to)),
        price.unit_factor and tell("unit factor {factor}", factor=price.unit_factor),
        price.tax and tell("tax {rate}", rate=price.tax),
        " ".join(price.territories),
        price.daily and tell("daily price"),
    ]
    return ", ".join(part for part in parts if isinstance(part, str) and part)
