"""An article as the tree of an xChange `TradeItem`."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from datapool.formats.xchange.item import PACKAGE_LENGTHS, PRICE_TYPES
from datapool.formats.xchange.product import NET_LENGTHS
from datapool.records import values
from datapool.records.measures import FACTORS, Quantity
from datapool.records.model import Article, Dimensions, Ordering, Package, Price, Product, Texts, price_role
from datapool.standards.shapes import Node, Note, left_out, node
from datapool.standards.spelling import Market, restore_extra, spelt_day, without_place
from datapool.standards.xchange_product import description, gtins, in_languages, status
from datapool.standards.xchange_shape import DECIMALS, ITEM, LENGTH_UNITS, VOLUME_UNITS, WEIGHT_UNITS

_AMOUNTS = {own: theirs for theirs, own in PRICE_TYPES.items()}
_UNITS: dict[Quantity, Sequence[str]] = {
    "length": LENGTH_UNITS,
    "weight": WEIGHT_UNITS,
    "volume": VOLUME_UNITS,
}


def fit_item(article: Article, product: Product, market: Market, first: bool, notes: list[Note]) -> Node:
    tree = item_object(article, product, market, notes)
    if "ItemLogisticDetails" in article.extra and not first:
        # It has measures of its own. The first item's are the product's.
        tree.pop("ItemLogisticDetails", None)
    notes += restore_extra(ITEM, tree, article.extra)
    tree = ITEM(tree, notes)
    # It is required, but may be empty.
    return tree | {"Pricing": tree.get("Pricing", [])}


def item_object(article: Article, product: Product, market: Market, notes: list[Note]) -> Node:
    """Not yet fitted, so it may be invalid."""
    ordering = article.ordering or Ordering()
    notes += without_place(article, ("dimensions", "stock"))
    notes += without_place(ordering, ("maximum",), "ordering.")
    descriptions = [
        _description(language, texts, product.texts.get(language, Texts()), notes)
        for language, texts in article.texts.items()
    ]
    return node(
        ItemIdentification=node(
            SupplierItemNumber=article.number,
            SupplierAltItemNumber=article.alternative_number,
            ItemGtin=gtins(article.gtin),
            DiscountGroupId=article.discount_group,
            ItemValidityDate=spelt_day(article.valid_from),
            ItemObsolescenceDate=spelt_day(article.valid_to),
        ),
        ItemDetails=node(ItemStatus=status(article.status_code), ItemDescriptions=descriptions),
        ItemLogisticDetails=net_measures(product),
        Ordering=node(
            OrderUnit=ordering.unit,
            MinimumOrderQuantity=ordering.minimum,
            OrderStepSize=ordering.interval,
            StandardOrderLeadTime=article.delivery_days,
            UseUnit=ordering.content_unit,
            UseUnitConversionFactor=ordering.content_quantity,
        ),
        Pricing=_pricing(article.prices, ordering, market, notes),
        PackagingUnit=[_package(one, notes) for one in article.packaging],
    )


def _description(language: str, texts: Texts, of_product: Texts, notes: list[Note]) -> Node:
    for kind in ("long", "tender", "remarks", "keywords"):
        if (own := getattr(texts, kind)) and own != getattr(of_product, kind):
            notes.append(left_out(f"texts.{language}.{kind}", own, "an item shares that of its product"))
    return description(language, texts, "Item")


def _pricing(prices: list[Price], ordering: Ordering, market: Market, notes: list[Note]) -> list[Node]:
    """Amounts with the same terms share an object. A reader takes the price quantity from the first."""
    alike: dict[tuple[Any, ...], list[Node]] = {}
    for price in sorted(prices, key=lambda one: one.quantity != ordering.price_quantity):
        if why := _why_not(price, ordering, market):
            notes.append(left_out("prices", price, why))
            continue
        notes += _lost_of(price, market)
        terms = node(
            PriceUnit=price.unit,
            PriceUnitFactor=price.unit_factor,
            PriceQuantity=price.quantity,
            Vat=price.tax and values.multiply(price.tax, "100"),
            PriceValidityDate=spelt_day(price.valid_from),
            PriceExpiryDate=spelt_day(price.valid_to),
        )
        name, objects = _AMOUNTS[price_role(price.type)], alike.setdefault(tuple(terms.items()), [])
        if not objects or name in objects[-1]:
            objects.append(terms)
        objects[-1][name] = price.amount
    return [one for objects in alike.values() for one in objects]


def _why_not(price: Price, ordering: Ordering, market: Market) -> str | None:
    if price_role(price.type) not in _AMOUNTS:
        return "the format has no such type of price"
    if Decimal(price.from_quantity or 1) > max(Decimal(ordering.minimum or 1), Decimal(1)):
        return "the format has no scale prices"
    if price.currency != market.currency:
        return f"a file has one currency, which is {market.currency or 'none'} here"
    if price.territories and not (market.territories and set(market.territories) <= set(price.territories)):
        return "a file's prices all hold for the same countries"
    return None


def _lost_of(price: Price, market: Market) -> list[Note]:
    notes = without_place(price, ("daily",), "prices.")
    if (role := price_role(price.type)) != price.type:
        notes.append(Note("prices.type", price.type, f"is given as {role}"))
    if price.from_quantity not in (None, "1"):
        notes += without_place(price, ("from_quantity",), "prices.")
    if tuple(price.territories) != market.territories:
        notes.append(Note("prices.territories", price.territories, "is given as the file's countries"))
    return notes


def net_measures(product: Product) -> list[Node]:
    net = product.net_dimensions or Dimensions()
    measures = (
        _measures(net, "length", "NetDimensionUnit", NET_LENGTHS)
        | _measures(net, "weight", "NetWeightUnit", {"BaseItemNetWeight": "weight"})
        | _measures(net, "volume", "NetVolumeUnit", {"BaseItemNetVolume": "volume"})
    )
    return [measures] if measures else []


def _package(package: Package, notes: list[Note]) -> Node:
    notes += without_place(package, ("maximum", "volume"), "packaging.")
    measures = _measures(package, "length", "PackagingTypeDimensionUnit", PACKAGE_LENGTHS)
    measures |= _measures(package, "weight", "PackagingTypeWeightUnit", {"PackagingTypeWeight": "weight"})
    identification = node(
        PackagingGtin=gtins(package.gtin),
        PackagingTypeCode=package.unit,
        **in_languages("PackagingUnitName", package.names),
        PackagingQuantity=package.minimum,
    )
    return node(PackagingIdentification=identification, PackagingLogisticDetails=measures and [measures])


def _measures(given: Dimensions, quantity: Quantity, unit_name: str, fields: Mapping[str, str]) -> Node:
    """In the first unit in which none needs rounding, or else in the usual small one."""
    sizes = {name: Decimal(size) for name, field in fields.items() if (size := getattr(given, field))}

    def converted(unit: str) -> dict[str, str]:
        return {name: values.spell(size / Decimal(FACTORS[quantity][unit])) for name, size in sizes.items()}

    def exact(unit: str) -> bool:
        return all(len(size.partition(".")[2]) <= DECIMALS for size in converted(unit).values())

    unit = next(filter(exact, _UNITS[quantity]), _UNITS[quantity][1])
    return converted(unit) | {unit_name: unit} if sizes else {}
