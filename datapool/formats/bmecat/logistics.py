"""Ordering, packaging, dimensions and customs."""

from typing import Any

from datapool.formats.bmecat.details import read_gtin
from datapool.formats.bmecat.rules import Reading, Rule, Rules, by_language, of_product, section, udx, value
from datapool.formats.bmecat.xml import Element
from datapool.records import values
from datapool.records.model import Dimensions, Kind, Model, Ordering, Package


def _group(kind: Kind, field: str, blank: type[Model], rules: Rules) -> Rule:
    """A field that is itself a set of values. It stays unset while none of them is given."""
    empty = blank()

    def rule(reading: Reading, _: Any, element: Element) -> None:
        owner = getattr(reading, kind)
        group = getattr(owner.record, field) or blank()
        reading.fill_part(group, element, rules, owner, field + ".{}")
        if group != empty:
            setattr(owner.record, field, group)

    return rule


def read_package(reading: Reading, _: Any, element: Element) -> None:
    package = Package()
    reading.fill_part(package, element, _PACKAGE, reading.article, "packaging")
    if package != Package():
        reading.article.record.packaging.append(package)


_ORDERING: Rules = {
    "ORDER_UNIT": value("unit", values.code),
    "CONTENT_UNIT": value("content_unit", values.code),
    "NO_CU_PER_OU": value("content_quantity", values.decimal),
    "PRICE_QUANTITY": value("price_quantity", values.positive),
    "QUANTITY_MIN": value("minimum", values.decimal),
    "QUANTITY_INTERVAL": value("interval", values.decimal),
    "QUANTITY_MAX": value("maximum", values.decimal),
}
_MEASURES: Rules = {field.upper(): value(field, values.decimal) for field in Dimensions.__struct_fields__}
_NET_MEASURES = udx({f"NET{name}": rule for name, rule in _MEASURES.items()})
_PACKAGE = udx(
    {
        "PACKING_UNIT_CODE": value("unit", values.code),
        "PACKING_UNIT_NAME": by_language("names"),
        "QUANTITY_MIN": value("minimum", values.decimal),
        "QUANTITY_MAX": value("maximum", values.decimal),
        "GTIN": read_gtin,
        **_MEASURES,
    }
)
LOGISTICS: Rules = {
    "CUSTOMS_TARIFF_NUMBER": section({"CUSTOMS_NUMBER": of_product(value("customs_number", values.code))}),
    "COUNTRY_OF_ORIGIN": of_product(value("country_of_origin", values.upper_code)),
    "PRODUCT_DIMENSIONS": _group("article", "dimensions", Dimensions, _MEASURES),
}
read_ordering = _group("article", "ordering", Ordering, _ORDERING)
read_net_dimensions = _group("product", "net_dimensions", Dimensions, _NET_MEASURES)
