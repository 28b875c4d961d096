"""Classifications and their features."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from datapool.formats.bmecat.rules import Reading, Rules, section, text_of, value
from datapool.formats.bmecat.xml import Element, child_text, name_of
from datapool.records import values
from datapool.records.model import ETIM, Classification, Feature

UNNAMED_SYSTEM = "unnamed"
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
    system = _system_name(element)
    etim = _ETIM_SYSTEM.fullmatch(system)
    block = _Block()
    reading.fill(block, element, _ETIM_BLOCK if etim else _BLOCK)
    features = block.features
    if etim:
        features.sort(key=lambda feature: feature.code or "")
    elif len(block.order) == len(features):
        features = [features[place] for place in sorted(block.order, key=block.order.__getitem__)]
    if features or block.code or block.name:
        classification = Classification(_release(etim) if etim else None, block.code, block.name, features)
        _file_under(reading.product.record.classifications, ETIM if etim else system, classification)


def _system_name(block: Element) -> str:
    for child in block:
        if name_of(child.tag) == "REFERENCE_FEATURE_SYSTEM_NAME":
            return values.line(child.text or "") or UNNAMED_SYSTEM
    return UNNAMED_SYSTEM


def _release(system: re.Match[str]) -> str | None:
    if system[1]:
        return f"{int(system[1])}.{int(system[2] or 0)}"
    return "DYNAMIC" if system[3] or system[4] else None


def _file_under(known: dict[str, Classification], system: str, new: Classification) -> None:
    """Of several ETIM releases the newest is the product's ETIM class. No block is lost."""
    present = known.get(system)
    if present and system == ETIM and present.release != new.release:
        older, known[ETIM] = sorted((present, new), key=lambda one: (one.release or "").zfill(7))
        system, new = f"{ETIM}-{older.release}", older
    elif present and (present.code, present.name) == (new.code, new.name):
        present.features += new.features
        if system == ETIM:
            present.features.sort(key=lambda feature: feature.code or "")
        return
    known[f"{system} ({len(known) + 1})" if system in known else system] = new


@lru_cache(maxsize=16384)
def _etim_value(text: str) -> str | None:
    cleaned = values.line(text)
    if cleaned is None or cleaned == "-":
        return None
    if cleaned.lower() in ("true", "false"):
        return cleaned.lower()
    try:
        return values.decimal(cleaned)
    except ValueError:
        return cleaned


def _etim_feature(reading: Reading, block: _Block, element: Element) -> None:
    """Half of a catalogue's elements pass through here, so the two usual ones are read in place."""
    feature = Feature()
    for child in element:
        name = name_of(child.tag)
        if name == "FNAME" and feature.code is None:
            feature.code = (child.text or "").strip()
        elif name == "FVALUE":
            if (text := _etim_value(child.text or "")) is not None:
                feature.values.append(text)
        elif rule := _FEATURE.get(name):
            rule(reading, feature, child)
        elif name != "FORDER":  # The ETIM model orders its features.
            reading.keep(child)
    block.features.append(feature)


def _feature(reading: Reading, block: _Block, element: Element) -> None:
    feature = Feature(group=block.group)
    reading.fill(feature, element, _ORDERED_FEATURE)
    if not feature.values:
        feature.values = feature.translations.pop(reading.defaults.language, [])
    elif in_default := feature.translations.pop(reading.defaults.language, None):
        feature.values += in_default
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
    "FNAME": value("name", values.code),
    "FT_IDREF": value("code"),
    "FTEMPLATE": section({"FT_ID": value("code"), "FT_NAME": value("name")}),
    "FVALUE": _feature_value,
    "VALUE_IDREF": _feature_value,
    "FUNIT": value("unit", values.code),
    "FVALUE_DETAILS": value("details"),
    "FDESCR": value("description"),
    "FID": value("node"),
    "FPARENT_ID": value("parent_node"),
}
_ORDERED_FEATURE = _FEATURE | {"FORDER": _read_already}
_BLOCK: Rules = {
    "REFERENCE_FEATURE_SYSTEM_NAME": _read_already,
    "REFERENCE_FEATURE_GROUP_ID": value("code", values.code),
    "REFERENCE_FEATURE_GROUP_NAME": value("name"),
    "FEATURE": _feature,
    "FEATURE_GROUP": _feature_group,
}
_ETIM_BLOCK = _BLOCK | {"FEATURE": _etim_feature}
