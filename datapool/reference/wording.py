"""ETIM codes in words."""

from dataclasses import dataclass

from datapool.phrases import mark
from datapool.records.model import Feature
from datapool.reference.etim import EtimModel
from datapool.translations import tell, translated

_LOGICAL = {"true": mark("yes"), "false": mark("no")}
_REASONS = {"NA": mark("not applicable"), "MV": mark("missing value"), "UN": mark("unknown")}


def with_code(name: str | None, code: str | None) -> str:
    """For a sentence. What has no name is the supplier's own text, and may be long."""
    return f"“{name}” ({code})" if name else (code or "")[:40]


def _logical(value: str) -> str:
    return translated(_LOGICAL[value]) if value in _LOGICAL else value


@dataclass(frozen=True)
class Wording:
    """For one class. What has no name stays a code."""

    class_code: str | None
    # Units and order can change between releases, so they come only from the product's own.
    exact: EtimModel | None
    names: EtimModel | None

    @property
    def class_name(self) -> str | None:
        return self.names.class_name(self.class_code) if self.names else None

    @property
    def class_title(self) -> str:
        return with_code(self.class_name, self.class_code)

    def name(self, feature: Feature) -> str | None:
        return self.names.feature_name(feature.code) if self.names else None

    def value(self, feature: Feature) -> str:
        if not feature.values:
            return translated(_REASONS.get(feature.details or "", mark("no value")))
        shown = [self.value_name(value) for value in feature.values]
        text = tell("{low} to {high}", low=shown[0], high=shown[1]) if len(shown) == 2 else ", ".join(shown)
        return f"{text} {self.unit(feature) or ''}".rstrip()

    def value_name(self, value: str) -> str:
        return self._value_name(value) or _logical(value)

    def unit(self, feature: Feature) -> str | None:
        return feature.unit or (self.exact.unit(self.class_code, feature.code) if self.exact else None)

    def value_codes(self, feature: Feature) -> list[str]:
        """Those that `value` has put into words."""
        return [value for value in feature.values if self._value_name(value)]

    def details(self, feature: Feature) -> str | None:
        """Unless `value` has said it."""
        return feature.details if feature.values or feature.details not in _REASONS else None

    def in_order(self, features: list[Feature]) -> list[Feature]:
        etim_class = self.exact.etim_class(self.class_code) if self.exact else None
        places = {code: place for place, code in enumerate(etim_class.features if etim_class else ())}
        return sorted(features, key=lambda feature: places.get(feature.code or "", len(places)))

    def _value_name(self, value: str) -> str | None:
        return self.names.value_name(value) if self.names else None
