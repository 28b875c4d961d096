"""Measures in the model's units: metres, kilograms and cubic metres."""

from typing import Literal

from datapool.records.model import DecimalText

Quantity = Literal["length", "weight", "volume"]

# By UN/ECE code. Gallons, pints, quarts and fluid ounces are the US ones.
FACTORS: dict[Quantity, dict[str | None, DecimalText]] = {
    "length": {
        "MMT": "0.001",
        "CMT": "0.01",
        "DMT": "0.1",
        "MTR": "1",
        "KMT": "1000",
        "INH": "0.0254",
        "FOT": "0.3048",
        "YRD": "0.9144",
        "SMI": "1609.344",
    },
    "weight": {
        "MGM": "0.000001",
        "GRM": "0.001",
        "KGM": "1",
        "TNE": "1000",
        "ONZ": "0.028349523125",
        "LBR": "0.45359237",
        "LTN": "1016.0469088",
    },
    "volume": {
        "MMQ": "0.000000001",
        "MLT": "0.000001",
        "LTR": "0.001",
        "MTQ": "1",
        "INQ": "0.000016387064",
        "FTQ": "0.028316846592",
        "GLL": "0.003785411784",
        "OZA": "0.0000295735295625",
        "PT": "0.000473176473",
        "QT": "0.000946352946",
    },
}
