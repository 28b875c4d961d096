"""One release of the ETIM model. A class is decoded when it is first asked for, and so are the names."""

from collections.abc import Mapping
from functools import cached_property

import msgspec
from msgspec import msgpack

from datapool.reference.shelf import Label

LIST, NUMBER, LOGICAL, RANGE = "A", "N", "L", "R"


class ClassFeature(msgspec.Struct, array_like=True, gc=False):
    type: str
    unit: str | None
    # Of a list.
    values: set[str]


class EtimClass(msgspec.Struct, array_like=True):
    name: str
    # In the model's order.
    features: dict[str, ClassFeature]


class _Packed(msgspec.Struct):
    classes: dict[str, memoryview]
    feature_names: memoryview
    value_names: memoryview


def pack(
    classes: Mapping[str, EtimClass], feature_names: Mapping[str, str], value_names: Mapping[str, str]
) -> bytes:
    encode = msgpack.Encoder().encode

    def sorted_values(one: EtimClass) -> bytes:
        # A set's order differs between processes, and the same release must give the same digest.
        features = {code: (it.type, it.unit, sorted(it.values)) for code, it in one.features.items()}
        return encode((one.name, features))

    packed = {code: memoryview(sorted_values(one)) for code, one in classes.items()}
    return encode(_Packed(packed, memoryview(encode(feature_names)), memoryview(encode(value_names))))


class EtimModel:
    """What it does not know is None."""

    def __init__(self, label: Label, content: memoryview) -> None:
        self.release = label.version
        self._packed = msgpack.decode(content, type=_Packed)
        self._classes: dict[str, EtimClass] = {}

    def etim_class(self, code: str | None) -> EtimClass | None:
        if code not in self._packed.classes:
            return None
        if code not in self._classes:
            self._classes[code] = msgpack.decode(self._packed.classes[code], type=EtimClass)
        return self._classes[code]

    def class_name(self, code: str | None) -> str | None:
        found = self.etim_class(code)
        return found.name if found else None

    def feature_count(self, class_code: str | None) -> int | None:
        found = self.etim_class(class_code)
        return len(found.features) if found else None

    def unit(self, class_code: str | None, feature_code: str | None) -> str | None:
        found = self.etim_class(class_code)
        feature = found.features.get(feature_code or "") if found else None
        return feature.unit if feature else None

    def feature_name(self, code: str | None) -> str | None:
        return self._feature_names.get(code or "")

    def value_name(self, code: str | None) -> str | None:
        return self._value_names.get(code or "")

    @cached_property
    def _feature_names(self) -> dict[str, str]:
        return msgpack.decode(self._packed.feature_names, type=dict[str, str])

    @cached_property
    def _value_names(self) -> dict[str, str]:
        return msgpack.decode(self._packed.value_names, type=dict[str, str])
