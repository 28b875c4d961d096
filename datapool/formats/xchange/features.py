"""Classifications and their features."""

from collections.abc import Iterator

from datapool.formats.bmecat.features import UNNAMED_SYSTEM, by_system
from datapool.formats.named_values import Node
from datapool.formats.xchange.header import Header
from datapool.formats.xchange.reading import Reading, line
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Partial
from datapool.records.model import ETIM, Classification, Feature, Product, blank_product

_PART = f"classifications.{ETIM}"
_SINGLE_VALUES = ("EtimValueCode", "EtimValueNumeric", "EtimValueLogical")


def read_classifications(
    reading: Reading[Product], product: Node, cut_out: dict[str, list[Feature]]
) -> dict[str, Classification]:
    """Takes the lists that it uses out of `cut_out`."""
    blocks = [(ETIM, _etim(reading, *one, cut_out)) for one in reading.each(product, "EtimClassification")]
    if "OtherClassifications" in product:
        blocks += [_other(reading, *one) for one in reading.each(product, "OtherClassifications")]
    return by_system([block for block in blocks if block[1].code or block[1].features])


def read_alone(header: Header, node: Node) -> Feature | None:
    """None unless all of it is used, without a flaw."""
    reading = Reading(Partial(blank_product(), frozenset()), b"", 0, header)
    feature = _etim_feature(reading, node, "")
    return None if node or reading.record.extra else feature


def _etim(
    reading: Reading[Product], node: Node, path: str, cut_out: dict[str, list[Feature]]
) -> Classification:
    release = reading.take(node, "EtimReleaseVersion", _PART, values.upper_code)
    release = f"{release}.0" if release and release.isdecimal() else release
    if type(stand_in := node.get("EtimFeatures")) is str and stand_in in cut_out:
        features = cut_out.pop(node.pop("EtimFeatures"))
    else:
        features = list(_etim_features(reading, node, path))
    return Classification(release, reading.code(node, "EtimClassCode", _PART), None, features)


def _etim_features(reading: Reading[Product], block: Node, path: str) -> Iterator[Feature]:
    for node, own in reading.each(block, f"{path}/EtimFeatures"):
        code = node.get("EtimFeatureCode")
        if feature := _etim_feature(reading, node, own):
            yield feature
        if node:
            node["EtimFeatureCode"] = code


def _etim_feature(reading: Reading[Product], node: Node, path: str) -> Feature | None:
    spelt, flaws = dict(node), len(reading.entry.flaws)
    feature = Feature(reading.code(node, "EtimFeatureCode", _PART))
    ends = [
        reading.take(node, f"EtimValueRange{end}", _PART, values.etim_value) for end in ("Lower", "Upper")
    ]
    feature.values = list(filter(None, ends))
    if len(feature.values) == 1:
        # Its one end would pass for a plain number.
        reading.flaw("value", _PART, "EtimFeatureCode", feature.code, say("names a range with only one end"))
    for name in _SINGLE_VALUES:
        convert = _logical if name == "EtimValueLogical" else values.etim_value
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
    return {"1": "true", "0": "false"}.get(text) or values.etim_value(text)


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
