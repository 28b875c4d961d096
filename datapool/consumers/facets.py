"""How a search's results divide over suppliers, brands, classes and features."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

import msgspec

from datapool.consumers.hits import Hit
from datapool.consumers.makers import Company
from datapool.records.facets import CHOICE, NUMBER, is_feature_code
from datapool.records.model import DecimalText, Feature
from datapool.reference import Reference

MAX_CHOICES = 100


class Choice(msgspec.Struct):
    """`value` is what to filter by, and `count` the results that have it."""

    value: str
    name: str
    count: int


class FeatureFacet(msgspec.Struct):
    """Listed values are `choices`, and numbers run from `low` to `high`."""

    code: str
    name: str
    unit: str | None
    choices: list[Choice]
    low: DecimalText | None
    high: DecimalText | None


class Facets(msgspec.Struct):
    """Each has its 100 most frequent values. Features come only within a class."""

    suppliers: list[Choice]
    brands: list[Choice]
    classes: list[Choice]
    features: list[FeatureFacet]


def count_facets(hits: Sequence[Hit], suppliers: Collection[Company], reference: Reference) -> Facets:
    by_supplier = Counter(supplier for _, supplier in {(one.group, one.supplier_id) for one in hits})
    names = {one.code: one.name for one in suppliers}
    codes = {one.id: one.code for one in suppliers}
    spellings = {name.lower(): name for name in sorted({one.brand for one in hits if one.brand})}
    brands = {(one.group, spellings[one.brand.lower()]) for one in hits if one.brand}
    classes = {(one.group, one.etim_class) for one in hits if one.etim_class}
    return Facets(
        _choices({codes[one]: count for one, count in by_supplier.items() if one in codes}, names.get),
        _choices(Counter(brand for _, brand in brands), str),
        _choices(
            Counter(code for _, code in classes), lambda code: reference.newest_wording(code).class_name
        ),
        _features(hits, reference) if hits and hits[0].features else [],
    )


def _features(hits: Sequence[Hit], reference: Reference) -> list[FeatureFacet]:
    listed: dict[str, dict[str, int]] = defaultdict(dict)
    numbers: dict[str, list[str]] = defaultdict(list)
    for line, count in _count_lines(hits).items():
        code, _, value = line.partition(CHOICE)
        if is_feature_code(code):
            listed[code][value] = count
        elif line:
            code, _, value = line.partition(NUMBER)
            numbers[code] += value.split()
    wording = reference.newest_wording(hits[0].etim_class)

    def facet(feature: Feature) -> FeatureFacet:
        code = feature.code or ""
        low, high = (end(numbers[code], key=Decimal, default=None) for end in (min, max))
        choices = _choices(listed[code], wording.value_name)
        return FeatureFacet(code, wording.name(feature) or code, wording.unit(feature), choices, low, high)

    return list(
        map(facet, wording.in_order([Feature(code) for code in sorted(listed.keys() | numbers.keys())]))
    )


def _count_lines(hits: Sequence[Hit]) -> Counter[str]:
    """A result counts once for a value, however many suppliers give it."""
    by_group: dict[str | int, str] = {}
    for hit in hits:
        features = hit.features or ""
        if (known := by_group.setdefault(hit.group, features)) != features:
            by_group[hit.group] = "\n".join({*known.split("\n"), *features.split("\n")})
    return Counter("\n".join(by_group.values()).split("\n"))


def _choices(counts: dict[str, int], name_of: Callable[[str], str | None]) -> list[Choice]:
    most = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MAX_CHOICES]
    return [Choice(value, name_of(value) or value, count) for value, count in most]
