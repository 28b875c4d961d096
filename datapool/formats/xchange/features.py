"""Classifications and their features."""

from typing import Any

from datapool.formats.bmecat.features import UNNAMED_SYSTEM, by_system
from datapool.formats.named_values import Node
from datapool.formats.xchange.reading import Reading, line
from datapool.phrases import say
from datapool.records import values
from datapool.records.model import ETIM, Classification, Feature, Product

KEPT_FEATURES = 100_000

_PART = f"classifications.{ETIM}"
_SINGLE_VALUES = ("EtimValueCode", "EtimValueNumeric", "EtimValueLogical")


class ClassificationReader:
    """Most features recur all through a catalogue, so each is read once and then shared."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Feature] = {}

    def read(self, reading: Reading[Product], product: Node) -> dict[str, Classification]:
        blocks = [(ETIM, self._etim(reading, *one)) for one in reading.each(product, "EtimClassification")]
        if "OtherClassifications" in product:
            blocks += [_other(reading, *one) for one in reading.each(product, "OtherClassifications")]
        return by_system([block for block in blocks if block[1].code or block[1].features])

    def _etim(self, reading: Reading[Product], node: Node, path: str) -> Classification:
        release = reading.take(node, "EtimReleaseVersion", _PART, values.upper_code)
        release = f"{release}.0" if release and release.isdecimal() else release
        given, known = reading.objects(node, "EtimFeatures"), self._known
        features: list[Feature | None]
        try:
            features = [known.get((*one.items(),)) for one in given]
        except TypeError:  # One has a list in it.
            features = [None] * len(given)
        if not all(features):
            features = [
                feature or self._learn(reading, one, f"{path}/EtimFeatures/{place}")
                for place, (feature, one) in enumerate(zip(features, given, strict=True), 1)
            ]
        code = reading.code(node, "EtimClassCode", _PART)
        return Classification(release, code, None, list(filter(None, features)))

    def _learn(self, reading: Reading[Product], node: Node, path: str) -> Feature | None:
        spelt = (*node.items(),)
        feature = _etim_feature(reading, node, path)
        if node:
            reading.keep(path, node | {"EtimFeatureCode": dict(spelt).get("EtimFeatureCode")})
        elif feature and all(map(_is_plain, spelt)):
            if len(self._known) > KEPT_FEATURES:
                self._known.clear()
            self._known[spelt] = feature
        return feature


def _is_plain(member: tuple[str, Any]) -> bool:
    """As a key 1 passes for true, which is right only for a logical value."""
    name, value = member
    return type(value) is str or (name == "EtimValueLogical" and type(value) is bool)


def _etim_feature(reading: Reading[Product], node: Node, path: str) -> Feature | None:
    spelt, flaws = dict(node), len(reading.entry.flaws)
    feature = Feature(reading.code(node, "EtimFeatureCode", _PART))
    ends = [reading.take(node, f"EtimValueRange{end}", _PART, _value) for end in ("Lower", "Upper")]
    feature.values = list(filter(None, ends))
    if len(feature.values) == 1:
        # Its one end would pass for a plain number.
        reading.flaw("value", _PART, "EtimFeatureCode", feature.code, say("names a range with only one end"))
    for name in _SINGLE_VALUES:
        convert = _logical if name == "EtimValueLogical" else _value
        if name in node and not feature.values and (value := reading.take(node, name, _PART, convert)):
            feature.values = [value]
    feature.details = reading.code(node, "ReasonNoValue", _PART)
    if details := reading.by_language(node, f"{path}/EtimValueDetails", _PART):
        feature.details = feature.details or details.pop(min(details, key=reading.header.languages[0].__ne__))
        reading.keep(path, {"EtimValueDetails": details})
    if len(reading.entry.flaws) == flaws:
        return feature
    node |= spelt
    return None


def _logical(text: str) -> str | None:
    return {"1": "true", "0": "false"}.get(text) or _value(text)


def _value(text: str) -> str | None:
    """What is no number is left for the ETIM checks to judge."""
    cleaned = line(text)
    if cleaned and cleaned.lower() in ("true", "false"):
        return cleaned.lower()
    try:
        return cleaned and values.decimal(cleaned)
    except ValueError:
        return cleaned


def _other(reading: Reading[Product], node: Node, path: str) -> tuple[str, Classification]:
    """The system is named as in BMEcat, such as ECLASS-13.0."""
    part = "classifications"
    name = reading.code(node, "ClassificationName", part) or UNNAMED_SYSTEM
    version = reading.code(node, "ClassificationVersion", part)
    classification = Classification(code=reading.code(node, "ClassificationClassCode", part))
    for one, _ in reading.each(node, f"{path}/ClassificationFeatures"):
        feature = Feature(name=reading.code(one, "ClassificationFeatureName", part))
        feature.unit = reading.code(one, "ClassificationFeatureUnit", part)
        for member in ("ClassificationFeatureValue1", "ClassificationFeatureValue2"):
            if text := reading.take(one, member, part, line):
                feature.values.append(values.measure(text, "en") if feature.unit else text)
        classification.features.append(feature)
    return f"{name}-{version}" if version else name, classification
