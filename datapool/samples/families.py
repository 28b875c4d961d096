"""The product families of `families.toml`, spelt out into their variants."""

import itertools
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

Bilingual = tuple[str, str]  # English, Dutch
Option = dict[str, Any]


class Family(msgspec.Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    code: str
    trade: str
    etim_class: str
    name: Bilingual
    short: Bilingual
    long: Bilingual
    keywords: tuple[tuple[str, ...], tuple[str, ...]]
    price: float
    kilograms: float
    per_box: int
    customs_number: str
    choices: list[list[Option]]
    features: str


@dataclass(frozen=True)
class Variant:
    short: Bilingual
    long: Bilingual
    factor: float
    possible_values: dict[str, list[str]]


@cache
def families(trade: str) -> list[Family]:
    source = files(__package__).joinpath("families.toml").read_bytes()
    everything = msgspec.toml.decode(source, type=dict[str, list[Family]])["family"]
    return [family for family in everything if family.trade == trade]


@cache
def variants(family: Family) -> list[Variant]:
    return [_variant(family, options) for options in itertools.product(*family.choices)]


def _variant(family: Family, options: tuple[Option, ...]) -> Variant:
    words = {name: word for option in options for name, word in option.items()}
    features = (feature.split("=") for feature in family.features.format_map(words).split())
    return Variant(
        short=(family.short[0].format_map(words), family.short[1].format_map(words)),
        long=(family.long[0].format_map(words), family.long[1].format_map(words)),
        factor=math.prod(option.get("factor", 1) for option in options),
        possible_values={code: values.split("|") for code, values in features},
    )
