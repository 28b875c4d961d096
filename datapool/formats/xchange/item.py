"""One object of `TradeItem` becomes an article's entry."""

from msgspec.structs import replace

from datapool.formats.named_values import Node, add_prices, distinct, fraction, set_ordering, unordered
from datapool.formats.steps import Steps
from datapool.formats.xchange.header import Header
from datapool.formats.xchange.product import Shared
from datapool.formats.xchange.reading import Reading, covered
from datapool.records import values
from datapool.records.entry import Entry, Partial
from datapool.records.model import EXPIRED, Article, Ordering, Package, Price, Texts, blank_article

# What xChange can say, and so what it clears by saying nothing.
_PARTS = {
    *("number", "gtin", "status_code", "prices", "alternative_number", "ordering", "packaging"),
    *("discount_group", "delivery_days", "valid_from", "valid_to", "extra"),
}
# With BMEcat's names, in which `net_list` is the list price before VAT.
PRICE_TYPES = {"GrossListPrice": "net_list", "NetPrice": "net_customer", "RecommendedRetailPrice": "nrp"}
PACKAGE_LENGTHS = {
    "PackagingTypeLength": "length",
    "PackagingTypeWidth": "width",
    "PackagingTypeHeight": "depth",
    "PackagingTypeDiameter": "diameter",
}
_PACKAGE_WEIGHT = {"PackagingTypeWeight": "weight"}


class ItemReader:
    def __init__(self, header: Header) -> None:
        self._header, self._parts = header, covered(_PARTS, {"texts"}, header)

    def read(self, node: Node, source: bytes, line: int, product: Shared) -> Steps[Entry]:
        reading = Reading(Partial(blank_article(), self._parts), source, line, self._header)
        article, entry = reading.record, reading.entry
        yield
        _identify(reading, reading.section(node, "ItemIdentification"))
        _describe(reading, reading.section(node, "ItemDetails"), product)
        if article.status_code == EXPIRED and self._header.deletes:
            return Entry(article.number, line, "delete")
        yield
        ordering = _ordering(reading, reading.section(node, "Ordering"))
        yield
        for pricing, _ in reading.each(node, "Pricing"):
            _add_prices(reading, pricing)
        article.prices = distinct(article.prices)
        set_ordering(reading, ordering)
        yield
        packages = (_package(reading, *one) for one in reading.each(node, "PackagingUnit"))
        article.packaging = unordered([package for package in packages if package != Package()])
        if node.get("ItemLogisticDetails") == product.logistics:
            node.pop("ItemLogisticDetails", None)
        reading.keep("", node)
        entry.key, entry.article = article.number, reading.partial
        return entry


def _identify(reading: Reading[Article], node: Node) -> None:
    article, path = reading.record, "ItemIdentification"
    article.number = reading.code(node, "SupplierItemNumber", "number")
    article.alternative_number = reading.code(node, "SupplierAltItemNumber", "alternative_number")
    article.gtin = reading.gtin(reading.singled(node, "ItemGtin", path), "ItemGtin", "gtin")
    article.discount_group = reading.code(node, "DiscountGroupId", "discount_group")
    article.valid_from = reading.take(node, "ItemValidityDate", "valid_from", values.first_day)
    article.valid_to = reading.take(node, "ItemObsolescenceDate", "valid_to", values.last_day)
    reading.keep(path, node)


def _describe(reading: Reading[Article], details: Node, product: Shared) -> None:
    """An item has only short texts, and need not have those. The rest is its product's."""
    article = reading.record
    article.status_code = reading.status(details, "ItemStatus")
    article.texts = {language: replace(texts) for language, texts in product.texts.items()}
    if details:
        for language, own, _ in reading.descriptions(details, "Item"):
            if own.short:
                texts = article.texts.setdefault(language, Texts())
                texts.short, texts.very_short = own.short, own.very_short
        reading.keep("ItemDetails", details)


def _ordering(reading: Reading[Article], node: Node) -> Ordering:
    take, number = reading.take, values.decimal
    ordering = Ordering(
        unit=reading.code(node, "OrderUnit", "ordering.unit"),
        content_unit=reading.code(node, "UseUnit", "ordering.content_unit"),
        content_quantity=take(node, "UseUnitConversionFactor", "ordering.content_quantity", number),
        minimum=take(node, "MinimumOrderQuantity", "ordering.minimum", number),
        interval=take(node, "OrderStepSize", "ordering.interval", number),
    )
    reading.record.delivery_days = take(node, "StandardOrderLeadTime", "delivery_days", number)
    reading.keep("Ordering", node)
    return ordering


def _add_prices(reading: Reading[Article], node: Node) -> None:
    """Terms without any amount stay in the node."""
    take, header, flaws = reading.take, reading.header, reading.entry.flaws
    if all(node.get(name) in (None, "") for name in PRICE_TYPES):
        return
    known = len(flaws)
    start, end = header.valid_from, header.valid_to
    if node.get("PriceValidityDate"):
        start = take(node, "PriceValidityDate", "prices.valid_from", values.first_day)
    end = take(node, "PriceExpiryDate", "prices.valid_to", values.last_day) or end
    quantity = take(node, "PriceQuantity", "prices.quantity", values.positive) or "1"
    unit = reading.code(node, "PriceUnit", "prices.unit")
    factor = take(node, "PriceUnitFactor", "prices.unit_factor", values.positive)
    factor, tax = None if factor == "1" else factor, take(node, "Vat", "prices.tax", fraction)
    terms = Price("", None, header.currency, quantity, unit, "1", start, end, factor, tax, header.territories)
    add_prices(reading, node, PRICE_TYPES, terms if len(flaws) == known else None)


def _package(reading: Reading[Article], unit: Node, path: str) -> Package:
    node, own = reading.section(unit, "PackagingIdentification"), f"{path}/PackagingIdentification"
    package = Package(
        unit=reading.code(node, "PackagingTypeCode", "packaging"),
        names=reading.by_language(node, f"{own}/PackagingUnitName", "packaging"),
        minimum=reading.take(node, "PackagingQuantity", "packaging", values.decimal),
        gtin=reading.gtin(reading.singled(node, "PackagingGtin", own), "PackagingGtin", "packaging"),
    )
    reading.keep(own, node)
    # A package in several parts has no one size.
    if type(parts := unit.get("PackagingLogisticDetails")) is list and len(parts) == 1:
        for part, _ in reading.each(unit, f"{path}/PackagingLogisticDetails"):
            reading.measure(
                package, part, "PackagingTypeDimensionUnit", "length", PACKAGE_LENGTHS, "packaging"
            )
            reading.measure(package, part, "PackagingTypeWeightUnit", "weight", _PACKAGE_WEIGHT, "packaging")
    return package
