"""A row of Product.txt, with its rows of ProdSpec.txt, becomes a product's entry."""

from collections.abc import Mapping
from operator import itemgetter

from datapool.formats.named_values import Node, unordered
from datapool.formats.pab.layouts import FEATURES, PRODUCTS
from datapool.formats.pab.rows import LANGUAGE, Block, Reading, rows_of
from datapool.records import values
from datapool.records.entry import Entry, Partial
from datapool.records.model import Classification, Dimensions, Feature, Product, Relation, blank_product

# Its class and feature codes are old Dutch ones, and not ETIM's.
SYSTEM = "PAB"
KEPT_FEATURES = 100_000

_CLASS = f"classifications.{SYSTEM}"
# What PAB can say, and so what it clears by saying nothing.
_PARTS = frozenset(
    {
        *(
            "number",
            "gtin",
            "status_code",
            "manufacturer_gln",
            "brand",
            "relations",
            "net_dimensions",
            "extra",
        ),
        *(_CLASS, f"texts.{LANGUAGE}", f"series.{LANGUAGE}", f"type_names.{LANGUAGE}"),
    }
)
_NAMED_PARTS = _PARTS | {"manufacturer"}
_RELATIONS = {"Productcode opvolger": "followup", "Productcode voorganger": "predecessor"}
_LOGICAL = {"YES": "true", "NO": "false"}
_feature_columns = itemgetter(FEATURES.span("feature", "to"))


class ProductReader:
    def __init__(self, names: Mapping[str | None, str | None]) -> None:
        self._names = names
        # Most features recur all through a message, so each is read once and then shared.
        self._known: dict[bytes, Feature] = {}

    def read(self, source: bytes, line: int, blocks: list[Block]) -> Entry:
        row, product = PRODUCTS.read(source), blank_product()
        product.manufacturer = self._names.get(row.get("GLN fabrikant", ""))
        reading = Reading(Partial(product, _NAMED_PARTS if product.manufacturer else _PARTS), line)
        reading.check_mutation_code(row)
        reading.describe(row, row.pop("Productomschrijving", ""))
        product.number = reading.code(row, "Productcode fabrikant", "number")
        product.manufacturer_gln = reading.code(row, "GLN fabrikant", "manufacturer_gln")
        product.gtin = reading.gtin(row, "GTIN product", "gtin")
        product.brand = reading.code(row, "Fabrikaat", "brand")
        if series := reading.code(row, "Productserie", "series"):
            product.series = {LANGUAGE: series}
        if type_name := reading.code(row, "Producttype", "type_names"):
            product.type_names = {LANGUAGE: type_name}
        related = ((kind, reading.code(row, name, "relations")) for name, kind in _RELATIONS.items())
        product.relations = unordered([Relation(kind, number) for kind, number in related if number])
        net = Dimensions()
        reading.measure(
            net, row, "Eenheid gewicht", "weight", {"Netto gewicht": "weight"}, "net_dimensions.{}"
        )
        product.net_dimensions = net if net.weight else None
        code = "-".join(
            row.pop(name) for name in ("Code productgroep", "Volgnummer productklasse") if name in row
        )
        if (features := self._features(reading, blocks)) or code:
            product.classifications = {SYSTEM: Classification(None, code or None, None, features)}
        reading.keep("", row)
        reading.entry.key, reading.entry.product = product.number, reading.partial
        return reading.entry

    def _features(self, reading: Reading[Product], blocks: list[Block]) -> list[Feature]:
        rows = [row for block, _ in blocks for row in block.split(b"\n") if row]
        found = list(map(self._known.get, map(_feature_columns, rows)))
        if not all(found):
            pairs = zip(found, rows_of(blocks), strict=True)
            found = [feature or self._learn(reading, *row) for feature, row in pairs]
        return sorted(filter(None, found), key=lambda feature: feature.code or "")

    def _learn(self, reading: Reading[Product], source: bytes, line: int) -> Feature | None:
        row, known = FEATURES.read(source), len(reading.entry.flaws)
        reading.line = line
        feature = _feature(reading, row)
        if len(reading.entry.flaws) > known:
            return None
        if rest := {name: cell for name, cell in row.items() if not name.endswith("fabrikant")}:
            reading.keep(f"ProdSpec/{feature.code}", rest)
        else:
            if len(self._known) > KEPT_FEATURES:
                self._known.clear()
            self._known[_feature_columns(source)] = feature
        return feature


def _feature(reading: Reading[Product], row: Node) -> Feature:
    feature = Feature(row.pop("feature", None), details=row.pop("reason", None))
    if "value" in row:
        feature.values = [row.pop("value")]
    elif "logical" in row:
        given: str = row.pop("logical")
        feature.values = [_LOGICAL.get(given, given)]
    else:
        names = ("number",) if "number" in row else ("from", "to") if {"from", "to"} <= row.keys() else ()
        feature.values = [
            number for name in names if (number := reading.take(row, name, _CLASS, values.decimal))
        ]
    return feature
