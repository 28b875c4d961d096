"""An article and its product as the tree of a PRODUCT element."""

from collections.abc import Iterable, Iterator
from typing import Any

from datapool.formats.bmecat.details import STATUSES
from datapool.records.fields import SHARED_FIELDS
from datapool.records.model import (
    PHASING_IN,
    PHASING_OUT,
    REGULAR,
    STATUS_NAMES,
    Article,
    Classification,
    Dimensions,
    Feature,
    Language,
    Media,
    Ordering,
    Package,
    Price,
    Product,
    Relation,
    is_etim,
    price_role,
)
from datapool.standards import codes
from datapool.standards.bmecat_shape import EXTENSION, PRODUCT, udx
from datapool.standards.shapes import TEXT, Node, Note, left_out, node
from datapool.standards.spelling import (
    lost_of_features,
    restore_extra,
    spelt_day,
    spelt_gtin,
    system_name,
    without_place,
)

_STATUS_TYPES = {PHASING_IN: "new_product", PHASING_OUT: "old_product"}
_EXTENSIONS, _STATUS = "USER_DEFINED_EXTENSIONS", "PRODUCT_DETAILS/PRODUCT_STATUS"


def fit_element(article: Article, product: Product, notes: list[Note]) -> Node:
    tree = product_element(article, product, notes)
    _restore_extra(tree, article, notes)
    tree = PRODUCT(tree, notes)
    # It is required, but may be empty.
    return {name: tree.get(name, {}) for name in PRODUCT.members if name in (*tree, _EXTENSIONS)}


def product_element(article: Article, product: Product, notes: list[Note]) -> Node:
    """Not yet fitted, so it may be invalid."""
    notes += without_place(article, ("dimensions", "stock"))
    notes += without_place(product, ("manufacturer_gln", "categories", "attributes", "extra"))
    notes += [
        left_out(f"product.{field}", value, "the format has one place for it, which the article's takes")
        for field in SHARED_FIELDS
        if (value := getattr(product, field)) and value != getattr(article, field)
    ]
    ordering = article.ordering or Ordering()
    quantity = _price_quantity(ordering, article.prices)
    return node(
        SUPPLIER_PID=article.number,
        PRODUCT_DETAILS=_details(article, product),
        PRODUCT_FEATURES=[_features(*one, notes) for one in product.classifications.items()],
        PRODUCT_ORDER_DETAILS=_ordering(ordering, quantity, notes),
        PRODUCT_PRICE_DETAILS=_prices(article.prices, ordering.unit, quantity or "1", notes),
        USER_DEFINED_EXTENSIONS=_extensions(article, product, notes),
        PRODUCT_REFERENCE=[_reference(one) for one in product.relations if one.type != "predecessor"],
        PRODUCT_LOGISTIC_DETAILS=node(
            CUSTOMS_TARIFF_NUMBER=node(CUSTOMS_NUMBER=product.customs_number),
            COUNTRY_OF_ORIGIN=product.country_of_origin,
        ),
    )


def _in_languages(texts: Iterable[tuple[Language | None, str | None]]) -> list[Any]:
    spelt = codes.bmecat_languages()
    return [
        {"@lang": spelt.get(language, language), TEXT: text} if language else text
        for language, text in texts
        if text
    ]


def _texts(article: Article, kind: str) -> list[Any]:
    return _in_languages((language, getattr(texts, kind)) for language, texts in article.texts.items())


def _details(article: Article, product: Product) -> Node:
    keywords = ((language, word) for language, texts in article.texts.items() for word in texts.keywords)
    status = article.status_code
    named = {"@type": _STATUS_TYPES.get(status, "others"), TEXT: STATUS_NAMES.get(status, status)}
    return node(
        DESCRIPTION_SHORT=_texts(article, "short"),
        DESCRIPTION_LONG=_texts(article, "long"),
        INTERNATIONAL_PID=article.gtin and {"@type": "gtin", TEXT: spelt_gtin(article.gtin)},
        SUPPLIER_ALT_PID=article.alternative_number,
        MANUFACTURER_PID=product.number,
        MANUFACTURER_NAME=product.manufacturer,
        MANUFACTURER_TYPE_DESCR=_in_languages(product.type_names.items()),
        DELIVERY_TIME=article.delivery_days,
        KEYWORD=_in_languages(keywords),
        REMARKS=_texts(article, "remarks"),
        PRODUCT_STATUS=None if status == REGULAR else named,
    )


def _features(system: str, classification: Classification, notes: list[Note]) -> Node:
    notes += lost_of_features(system, classification, ("description", "group", "node", "parent_node"))
    return node(
        REFERENCE_FEATURE_SYSTEM_NAME=system_name(system, classification),
        REFERENCE_FEATURE_GROUP_ID=classification.code,
        FEATURE=[_feature(one, is_etim(system)) for one in classification.features],
    )


def _feature(feature: Feature, etim: bool) -> Node:
    translated = ((language, text) for language, texts in feature.translations.items() for text in texts)
    return node(
        FNAME=feature.code if etim else feature.name or feature.code,
        FVALUE=[*feature.values, *_in_languages(translated)] or "-",
        FUNIT=feature.unit,
        FVALUE_DETAILS=feature.details,
    )


def _price_quantity(ordering: Ordering, prices: list[Price]) -> str | None:
    """The one quantity that all prices buy."""
    quantities = [price.quantity or "1" for price in prices]
    agrees = not prices or (ordering.price_quantity or "1") in quantities
    return ordering.price_quantity if agrees else quantities[0]


def _ordering(ordering: Ordering, price_quantity: str | None, notes: list[Note]) -> Node:
    notes += without_place(ordering, ("maximum",), "ordering.")
    if price_quantity != ordering.price_quantity:
        notes.append(Note("ordering.price_quantity", ordering.price_quantity, "is taken from the prices"))
    return node(
        ORDER_UNIT=ordering.unit,
        CONTENT_UNIT=ordering.content_unit,
        NO_CU_PER_OU=ordering.content_quantity,
        PRICE_QUANTITY=price_quantity,
        QUANTITY_MIN=ordering.minimum,
        QUANTITY_INTERVAL=ordering.interval,
    )


def _prices(prices: list[Price], order_unit: str | None, quantity: str, notes: list[Note]) -> list[Node]:
    """An element for each period and price unit."""
    alike: dict[tuple[Any, ...], list[Price]] = {}
    for one in prices:
        if (one.quantity or "1") == quantity:
            terms = (one.valid_from, one.valid_to, one.daily, one.unit, one.unit_factor)
            alike.setdefault(terms, []).append(one)
        else:
            notes.append(left_out("prices", one, "all prices of an article must buy the same quantity"))
    return [
        node(
            DATETIME=[
                {"@type": f"valid_{end}_date", "DATE": spelt_day(day)}
                for end, day in (("start", first), ("end", last))
                if day
            ],
            DAILY_PRICE="true" if daily else None,
            PRODUCT_PRICE=[_price(one, notes) for one in some],
            PRICE_BASE=node(PRICE_UNIT=unit, PRICE_UNIT_FACTOR=factor)
            if factor or unit != order_unit
            else None,
        )
        for (first, last, daily, unit, factor), some in alike.items()
    ]


def _price(price: Price, notes: list[Note]) -> Node:
    if (role := price_role(price.type)) != price.type:
        notes.append(Note("prices.type", price.type, f"is given as {role}"))
    return {"@price_type": role} | node(
        PRICE_AMOUNT=price.amount,
        PRICE_CURRENCY=price.currency,
        TAX=price.tax,
        LOWER_BOUND=price.from_quantity,
        TERRITORY=price.territories,
    )


def _extensions(article: Article, product: Product, notes: list[Note]) -> Node:
    predecessors = [one for one in product.relations if one.type == "predecessor"]
    for one in predecessors:
        notes += without_place(one, ("quantity", "descriptions"), "relations.")
    return _udx(
        MIME_INFO=_udx(MIME=[_media(one, notes) for one in product.media]),
        DESCRIPTION_VERY_SHORT=_texts(article, "very_short"),
        BRAND_NAME=product.brand,
        TENDER_TEXT=_texts(article, "tender"),
        VALID_FROM=spelt_day(article.valid_from),
        EXPIRATION_DATE=spelt_day(article.valid_to),
        DISCOUNT_GROUP=_udx(DISCOUNT_GROUP_SUPPLIER=article.discount_group),
        PRODUCT_SERIES=_in_languages(product.series.items()),
        PREDECESSOR_PID=[one.number for one in predecessors],
        PACKING_UNITS=_udx(PACKING_UNIT=list(map(_package, article.packaging))),
        PRODUCT_LOGISTIC_DETAILS=_udx(**dict(_measures(product.net_dimensions or Dimensions(), "NET"))),
    )


def _udx(**members: Any) -> Node:
    return udx(node(**members))


def _media(media: Media, notes: list[Note]) -> Node:
    notes += without_place(media, ("type", "purpose"), "media.")
    if (code := codes.media_code(media)) != media.code:
        notes.append(Note("media.code", media.source, f"is given as {code}"))
    return _udx(
        MIME_SOURCE=_in_languages([(media.language, media.source)]),
        MIME_CODE=code,
        MIME_FILENAME=media.file_name,
        MIME_DESIGNATION=_in_languages(media.captions.items()),
        MIME_ALT=_in_languages(media.alt_texts.items()),
        MIME_ORDER=media.order,
    )


def _package(package: Package) -> Node:
    return _udx(
        QUANTITY_MIN=package.minimum,
        QUANTITY_MAX=package.maximum,
        PACKING_UNIT_CODE=package.unit,
        PACKING_UNIT_NAME=_in_languages(package.names.items()),
        **dict(_measures(package)),
        GTIN=spelt_gtin(package.gtin),
    )


def _measures(dimensions: Dimensions, prefix: str = "") -> Iterator[tuple[str, str | None]]:
    return ((prefix + field.upper(), getattr(dimensions, field)) for field in Dimensions.__struct_fields__)


def _reference(relation: Relation) -> Node:
    attributes = node(**{"@type": relation.type, "@quantity": relation.quantity})
    return attributes | node(
        PROD_ID_TO=relation.number, REFERENCE_DESCR=_in_languages(relation.descriptions.items())
    )


def _restore_extra(tree: Node, article: Article, notes: list[Note]) -> None:
    extra = {
        f"{_EXTENSIONS}/{path}" if path.startswith(EXTENSION) else path: value
        for path, value in article.extra.items()
    }
    if _STATUS in extra:
        # The supplier's own words for the status take the place of the pool's, if they still hold.
        own: Node = {}
        if _status_of(delivered := extra.pop(_STATUS)) == article.status_code:
            notes += restore_extra(PRODUCT, own, {_STATUS: delivered})
        else:
            notes.append(left_out(f"extra.{_STATUS}", delivered, "the status has changed since"))
        tree["PRODUCT_DETAILS"] = tree.get("PRODUCT_DETAILS", {}) | own.get("PRODUCT_DETAILS", {})
    notes += restore_extra(PRODUCT, tree, extra)


def _status_of(elements: Any) -> str:
    listed = elements if isinstance(elements, list) else [elements]
    types = (str(one.get("@type")) for one in reversed(listed) if isinstance(one, dict))
    return next((STATUSES[one] for one in types if one in STATUSES), REGULAR)
