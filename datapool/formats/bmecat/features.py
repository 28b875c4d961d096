"""Classifications and their features."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from datapool.formats.bmecat.header import Defaults
from datapool.formats.bmecat.rules import Reading, Rules, section, value, wording
from datapool.formats.bmecat.xml import Element, child_text, children, name_of, text_of
from datapool.phrases import say
from datapool.records import values
from datapool.records.markup import STAND_IN
from datapool.records.model import ETIM, Classification, Feature

UNNAMED_SYSTEM = "unnamed"
MAX_SYSTEM_LENGTH = 500
_ETIM_SYSTEM = re.compile(r"ETIM[-_ ]?(?:(\d{1,3})(?:\.(\d{1,3}))?|(DYNAMIC))?|(DYNAMIC)", re.IGNORECASE)


class _Block(msgspec.Struct):
    """A PRODUCT_FEATURES element, or a FEATURE_GROUP in one."""

    features: list[Feature] = []
    group: str | None = None
    code: str | None = None
    name: str | None = None
    # FORDER, by the feature's place in `features`.
    order: dict[int, int] = {}


def read_features(reading: Reading, _: Any, element: Element) -> None:
    system, release = _system(child_text(element, "REFERENCE_FEATURE_SYSTEM_NAME")[:MAX_SYSTEM_LENGTH])
    block = _Block()
    reading.fill(block, element, _ETIM_BLOCK if system == ETIM else _BLOCK)
    features = block.features
    if len(block.order) == len(features):
        features = [features[place] for place in sorted(block.order, key=block.order.__getitem__)]
    if features or block.code or block.name:
        reading.classifications.append((system, Classification(release, block.code, block.name, features)))


@lru_cache(maxsize=256)
def _system(spelt: str) -> tuple[str, str | None]:
    """Its name, and for ETIM its release."""
    name = values.line(spelt) or UNNAMED_SYSTEM
    if not (etim := _ETIM_SYSTEM.fullmatch(name)):
        return name, None
    if etim[1]:
        return ETIM, f"{int(etim[1])}.{int(etim[2] or 0)}"
    return ETIM, "DYNAMIC" if etim[3] or etim[4] else None


def by_system(blocks: list[tuple[str, Classification]]) -> dict[str, Classification]:
    """Blocks of one class are joined. Of several ETIM releases the newest is the product's ETIM class."""
    classes: dict[tuple[str, str | None, str | None, str | None], Classification] = {}
    for system, block in blocks:
        first = classes.setdefault((system, block.release, block.code, block.name), block)
        if first is not block:
            first.features += block.features
    releases = [release for system, release, _, _ in classes if system == ETIM]
    newest = max(releases, key=lambda release: (release or "").zfill(7), default=None)
    filed: dict[str, Classification] = {}
    repeats: dict[str, int] = {}
    for (system, release, _, _), classification in classes.items():
        if system == ETIM:
            classification.features.sort(key=lambda feature: feature.code or "")
            system = ETIM if release == newest else f"{ETIM}-{release or UNNAMED_SYSTEM}"
        name = system
        while name in filed:
            repeats[system] = repeats.get(system, 1) + 1
            name = f"{system} ({repeats[system]})"
        filed[name] = classification
    return filed


def _etim_feature(reading: Reading, block: _Block, element: Element) -> None:
    """A record can have thousands, so the two usual children are read in place."""
    feature, dashed = Feature(), False
    for child in element[:]:
        name: Any = child.tag
        if name != "FNAME" and name != "FVALUE":
            name = name_of(name)
        if name == "FNAME" and feature.code is None:
            feature.code = (child.text or "").strip() or None
        elif name == "FVALUE" and not len(child):
            if (text := values.etim_value(child.text or "")) is not None:
                feature.values.append(text)
            elif "-" in (child.text or ""):
                dashed = True
        elif rule := _FEATURE.get(name):
            rule(reading, feature, child)
        elif name != "FORDER":  # The ETIM model orders its features.
            reading.keep(child)
    if dashed and feature.values:
        # Its one end would pass for a plain number.
        reading.flaw(
            "value",
            element,
            "classifications.ETIM",
            say("{code} is a range with only one end", code=feature.code),
        )
        reading.keep(element)
    else:
        block.features.append(feature)


def read_alone(element: Element, defaults: Defaults) -> Feature | None:
    """An ETIM feature outside any record, unless it has a flaw, which needs its record's line."""
    block = _Block()
    _etim_feature(Reading(element, defaults, 0, 0), block, element)
    return block.features[0] if block.features else None


def _take_cut_out(reading: Reading, block: _Block, _: Element) -> None:
    block.features += reading.cut_out
    reading.cut_out.clear()


def _feature(reading: Reading, block: _Block, element: Element) -> None:
    feature = Feature(group=block.group)
    reading.fill(feature, element, _ORDERED_FEATURE)
    feature.values += feature.translations.pop(reading.defaults.language, ())
    if feature.unit:
        feature.values = [values.measure(text, reading.defaults.language) for text in feature.values]
    if (order := child_text(element, "FORDER")).isdecimal() and len(order) < 10:
        block.order[len(block.features)] = int(order)
    block.features.append(feature)


def _feature_value(reading: Reading, feature: Feature, element: Element) -> None:
    text = values.line(text_of(element))
    if text and text != "-":
        if element.get("lang"):
            feature.translations.setdefault(reading.language(element), []).append(text)
        else:
            feature.values.append(text)


def _variants(reading: Reading, feature: Feature, element: Element) -> None:
    """The feature offers each variant's value. What the variants add to the article's number is kept."""
    for variant in children(element, "VARIANT"):
        for offered in children(variant, "FVALUE") + children(variant, "VALUE_IDREF"):
            _feature_value(reading, feature, offered)
    reading.keep(element)


def _feature_group(reading: Reading, block: _Block, element: Element) -> None:
    outer = block.group
    block.group = values.line(child_text(element, "REFERENCE_FEATURE_GROUP_ID"))
    reading.fill(
        block,
        element,
        {"FEATURE": _feature, "FEATURE_GROUP": _feature_group, "REFERENCE_FEATURE_GROUP_ID": _read_already},
    )
    block.group = outer


def _read_already(reading: Reading, target: Any, element: Element) -> None:
    pass


_FEATURE: Rules = {
    "FNAME": wording("name", values.code),
    "FT_IDREF": value("code"),
    "FTEMPLATE": section({"FT_ID": value("code"), "FT_NAME": wording("name")}),
    "FVALUE": _feature_value,
    "VALUE_IDREF": _feature_value,
    "VARIANTS": _variants,
    "FUNIT": value("unit", values.code),
    "FVALUE_DETAILS": wording("details"),
    "FDESCR": wording("description"),
    "FID": value("node"),
    "FPARENT_ID": value("parent_node"),
}
_ORDERED_FEATURE = _FEATURE | {"FORDER": _read_already}
_BLOCK: Rules = {
    "REFERENCE_FEATURE_SYSTEM_NAME": _read_already,
    "REFERENCE_FEATURE_GROUP_ID": value("code", values.code),
    "REFERENCE_FEATURE_GROUP_NAME": wording("name"),
    "FEATURE": _feature,
    "FEATURE_GROUP": _feature_group,
}
_ETIM_BLOCK = _BLOCK | {"FEATURE": _etim_feature, STAND_IN: _take_cut_out}
