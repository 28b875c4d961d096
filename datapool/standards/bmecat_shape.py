"""What ETIM BMEcat 5.0 allows in a PRODUCT element, and in the header."""

import re
from typing import Any

from datapool.standards import codes, shapes
from datapool.standards.shapes import (
    DAY,
    TEXT,
    Group,
    Misfit,
    Node,
    Note,
    Required,
    Shape,
    Vital,
    either,
    like,
    many,
    number,
    one_of,
)

EXTENSION = "UDX.EDXF."
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def udx(members: Node) -> Node:
    return {EXTENSION + name: one for name, one in members.items()}


def _xml(shape: Shape) -> Shape:
    def fit(given: Any, notes: list[Note]) -> Any:
        if _NOT_XML.search(text := shape(given, notes)):
            raise Misfit("has a control character, which XML forbids")
        return text

    return fit


def _code(longest: int, shortest: int = 1) -> Shape:
    return _xml(shapes.code(longest, shortest))


def _prose(longest: int) -> Shape:
    return _xml(shapes.prose(longest))


def _group(**members: Any) -> Group:
    return Group(members)


def _udx(**members: Any) -> Group:
    return Group(udx(members))


def _with(text: Shape, **attributes: Any) -> Group:
    return Group({f"@{name}": one for name, one in attributes.items()} | {TEXT: Required(text)})


_LANGUAGE = Vital(one_of([*codes.bmecat_languages().values(), "fre", "ger", "nld"]))


def _texts(text: Shape) -> Shape:
    return many(_with(text, lang=_LANGUAGE))


_FLAG = one_of("true false")
_AMOUNT, _SIGNED, _WHOLE = number(), number(least=None), number(decimals=0)
_UNIT = one_of(codes.BMECAT_UNITS)
_COUNTRY = like(f"({'|'.join(codes.BMECAT_COUNTRIES)})(-[A-Z0-9]{{1,3}})?", "a country in the format's list")
_CURRENCY, _GTIN = one_of(codes.BMECAT_CURRENCIES), _code(14, 8)
_BRANCH_NUMBERS = many(
    _with(_WHOLE, type=Required(one_of("electrical HVAC building shipbuilding")), country=Required(_COUNTRY))
)
_DATE = Group({"@type": _code(20), "DATE": DAY})
_STATUS_TYPES = "bargain core_product new new_product old_product others refurbished used"
_RELATIONS = "accessories base_product consists_of followup mandatory others select similar sparepart"

_DETAILS = _group(
    DESCRIPTION_SHORT=Required(_texts(_prose(150))),
    DESCRIPTION_LONG=_texts(_prose(64_000)),
    INTERNATIONAL_PID=_with(_code(100), type=one_of("gtin upc")),
    SUPPLIER_ALT_PID=_code(50),
    BUYER_PID=_with(_code(50), type=one_of("buyer_specific")),
    MANUFACTURER_PID=_code(50),
    MANUFACTURER_NAME=_code(50),
    MANUFACTURER_TYPE_DESCR=_texts(_code(50)),
    DELIVERY_TIME=_SIGNED,
    SPECIAL_TREATMENT_CLASS=many(_with(_code(20), type=Required(_code(50)))),
    KEYWORD=_texts(_code(50)),
    REMARKS=_texts(_prose(64_000)),
    PRODUCT_STATUS=many(_with(_code(250), lang=_LANGUAGE, type=Required(one_of(_STATUS_TYPES)))),
    PRODUCT_TYPE=one_of("contract license physical service"),
)
_FEATURE = _group(
    FNAME=Required(_code(60)),
    FVALUE=Required(shapes.exactly(_texts(_code(60)))),
    FUNIT=Vital(_code(20)),
    FVALUE_DETAILS=_prose(250),
)
_FEATURES = _group(
    REFERENCE_FEATURE_SYSTEM_NAME=Required(like(r"([^\W_]|[.-]){1,80}", "one word")),
    REFERENCE_FEATURE_GROUP_ID=Required(_code(60)),
    FEATURE=many(_FEATURE),
)
_ORDERING = _group(
    ORDER_UNIT=Required(_UNIT),
    CONTENT_UNIT=Required(_UNIT),
    **dict.fromkeys(("NO_CU_PER_OU", "PRICE_QUANTITY", "QUANTITY_MIN", "QUANTITY_INTERVAL"), Vital(_AMOUNT)),
)
_PRICE = Group(
    {
        "@price_type": Required(one_of("net_list net_customer nrp")),
        "PRICE_AMOUNT": Required(_SIGNED),
        "PRICE_CURRENCY": Vital(_CURRENCY),
        "TAX": _AMOUNT,
        "LOWER_BOUND": Vital(_SIGNED),
        "TERRITORY": Vital(many(_COUNTRY)),
    }
)
_PRICES = _group(
    DATETIME=Required(many(_DATE)),
    DAILY_PRICE=_FLAG,
    PRODUCT_PRICE=Required(many(_PRICE)),
    PRICE_BASE=Vital(_group(PRICE_UNIT=Required(_UNIT), PRICE_UNIT_FACTOR=_AMOUNT)),
)
_MEDIA = _udx(
    MIME_SOURCE=Required(_texts(_code(512))),
    MIME_CODE=Required(one_of(codes.MEDIA_CODES)),
    MIME_FILENAME=_code(250),
    MIME_DESIGNATION=_texts(_prose(250)),
    MIME_ALT=_texts(_prose(80)),
    MIME_ORDER=_SIGNED,
)
_PACKAGE = _udx(
    QUANTITY_MIN=Required(_AMOUNT),
    QUANTITY_MAX=_AMOUNT,
    PACKING_UNIT_CODE=Required(one_of(codes.BMECAT_PACKAGES)),
    PACKING_UNIT_NAME=_texts(one_of("f-pak m-pak d-pak t-pak Bas Mellan Topp")),
    **dict.fromkeys(("VOLUME", "WEIGHT", "LENGTH", "WIDTH", "DEPTH", "DIAMETER"), _AMOUNT),
    GTIN=_GTIN,
)
_NET_MEASURES = _udx(
    **{f"NET{name}": _AMOUNT for name in ("VOLUME", "WEIGHT", "LENGTH", "WIDTH", "DEPTH", "DIAMETER")},
    REGION_OF_ORIGIN=_code(10),
)

# The pool has no fields for the next four, so they come from `extra` alone.
_HAZARDS = _udx(
    HAZARDOUS_SUBSTANCES=many(
        _udx(
            UN_NUMBER=Required(like("[0-9]{4}", "four digits")),
            NET_WEIGHT_OF_HAZARDOUS_SUBSTANCE=_SIGNED,
            VOLUME_OF_HAZARDOUS_SUBSTANCES=_SIGNED,
        )
    ),
    SHIPPING_NAME=_with(_code(250), lang=_LANGUAGE),
    PACKING_GROUP=one_of("I II III"),
    TRANSPORT_CATEGORY=one_of("0 1 2 3 4"),
    MULTIPLICATION_FACTOR=_WHOLE,
    LIMITED_QUANTITIES=_FLAG,
    EXCEPTED_QUANTITIES=_FLAG,
    AGGREGATION_STATE=one_of("L S G"),
    SPECIAL_PROVISION_ID=many(_code(5)),
    HAZARD_CLASS=many(one_of(codes.HAZARD_CLASSES)),
    CLASSIFICATION_CODE=_code(5),
    HAZARD_LABEL=many(_code(3)),
    ENVIRONMENTAL_HAZARDS=_FLAG,
    TUNNEL_CODE=one_of("A B C D E"),
    GHS_LABEL_CODE=many(like("GHS0[1-9]", "a GHS label")),
    GHS_SIGNAL_WORD=one_of("D W"),
    HAZARD_STATEMENT=many(_code(30)),
    PRECAUTIONARY_STATEMENT=many(_code(30)),
    **{"LI-ION_TESTED": _FLAG},
    LITHIUM_AMOUNT=_SIGNED,
    BATTERY_ENERGY=_SIGNED,
    NOS_274=_FLAG,
    HAZARD_TRIGGER=many(_code(100)),
)
_REACH = {
    "REACH.LISTDATE": DAY,
    "REACH.INFO": Required(one_of(["true", "false", "no data"])),
    "SCIP_NUMBER": _code(36, 36),
    "UFI_CODE": _code(19, 19),
}
_SURCHARGE = _udx(
    SURCHARGE_TYPE=Required(_code(20)),
    SURCHARGE_CLASS=_code(30),
    SURCHARGE_MANNER=one_of("base cumulated"),
    SURCHARGE_PERCENTAGE=_AMOUNT,
    SURCHARGE_PRICE_AMOUNT=_AMOUNT,
    SURCHARGE_CALCULATION=one_of("1 2"),
    MATERIAL_BASIS=_AMOUNT,
    MATERIAL_BASIS_WEIGHT=_AMOUNT,
)
_VALUES = {"BOOLEAN": _FLAG, "NUMERIC": _SIGNED, "STRING": _texts(_code(4000)), "SET": _texts(_code(255))}
_CHARACTERISTIC = _udx(
    PRODUCT_CHARACTERISTIC_CODE=Required(_code(60)),
    PRODUCT_CHARACTERISTIC_NAME=Required(_texts(_code(255))),
    **{f"PRODUCT_CHARACTERISTIC_VALUE_{kind}": shape for kind, shape in _VALUES.items()},
    PRODUCT_CHARACTERISTIC_VALUE_UNIT_CODE=_code(3),
    PRODUCT_CHARACTERISTIC_REFERENCE_GTIN=_GTIN,
)


def _apart(group: Group, start: str, *ends: str) -> Shape:
    return either(group, *({EXTENSION + start + end} for end in ends))


_EXTENSIONS = _udx(
    MIME_INFO=_udx(MIME=Required(many(_MEDIA))),
    MANUFACTURER_ACRONYM=_code(10),
    DESCRIPTION_VERY_SHORT=_texts(_prose(40)),
    BRAND_NAME=_code(50),
    TENDER_TEXT=_texts(_prose(64_000)),
    VALID_FROM=DAY,
    EXPIRATION_DATE=DAY,
    DISCOUNT_GROUP=_udx(DISCOUNT_GROUP_MANUFACTURER=_code(20), DISCOUNT_GROUP_SUPPLIER=_code(20)),
    BONUS_GROUP_SUPPLIER=_code(20),
    ADDITIONAL_FACTORS=_udx(
        ADDITIONAL_PRICE_FACTOR=Required(_AMOUNT), ADDITIONAL_FACTOR_INFO=Required(_texts(_code(150)))
    ),
    PRODUCT_TO_STOCK=_FLAG,
    PRODUCT_SERIES=_texts(_code(50)),
    PRODUCT_VARIATION=_texts(_code(50)),
    PREDECESSOR_PID=many(_code(50)),
    COUNTRY_BRANCH_NUMBERS=_udx(COUNTRY_BRANCH_NUMBER=Required(_BRANCH_NUMBERS)),
    COUNTRY_BRANCH_SUPPLIER_IDS=_udx(COUNTRY_BRANCH_SUPPLIER_ID=Required(_BRANCH_NUMBERS)),
    PACKING_UNITS=_udx(PACKING_UNIT=Required(many(_PACKAGE))),
    PRODUCT_LOGISTIC_DETAILS=_NET_MEASURES,
    SHELF_LIFE_PERIOD=number(2, 0),
    BATTERY_CONTAINED=_FLAG,
    ROHS_INDICATOR=one_of("true false exempt"),
    CE_MARKING=_FLAG,
    REACH=_udx(**_REACH),
    SPECIAL_TREATMENT_CLASS_DETAILS=_HAZARDS,
    SURCHARGE_LIST=_udx(
        SURCHARGE=Required(many(_apart(_SURCHARGE, "SURCHARGE_", "PERCENTAGE", "PRICE_AMOUNT")))
    ),
    WARRANTY=_udx(WARRANTY_BUSINESS=_WHOLE, WARRANTY_CONSUMER=_WHOLE),
    PRODUCT_ETIM_DYNAMIC=_udx(PRODUCT_ETIM_RELEASE_DATE=Required(DAY)),
    PRODUCT_CHARACTERISTICS=_udx(
        PRODUCT_CHARACTERISTIC=Required(
            many(_apart(_CHARACTERISTIC, "PRODUCT_CHARACTERISTIC_VALUE_", *_VALUES))
        )
    ),
)
_REFERENCE = Group(
    {
        "@type": Required(one_of(_RELATIONS)),
        "@quantity": shapes.exactly(_WHOLE),
        "PROD_ID_TO": Required(_code(80)),
        "REFERENCE_DESCR": _texts(_prose(250)),
    }
)
PRODUCT = _group(
    SUPPLIER_PID=Required(_code(32)),
    PRODUCT_DETAILS=Required(_DETAILS),
    PRODUCT_FEATURES=Required(many(_FEATURES)),
    PRODUCT_ORDER_DETAILS=Required(_ORDERING),
    PRODUCT_PRICE_DETAILS=Required(many(_PRICES)),
    USER_DEFINED_EXTENSIONS=_EXTENSIONS,
    PRODUCT_REFERENCE=many(_REFERENCE),
    PRODUCT_LOGISTIC_DETAILS=_group(
        CUSTOMS_TARIFF_NUMBER=_group(CUSTOMS_NUMBER=Required(_code(60))),
        STATISTICS_FACTOR=_AMOUNT,
        COUNTRY_OF_ORIGIN=_COUNTRY,
    ),
)
HEADER = _group(
    GENERATOR_INFO=_code(250),
    CATALOG=_group(
        LANGUAGE=many(_with(_LANGUAGE.shape, default=_FLAG)),
        CATALOG_ID=_prose(20),
        CATALOG_VERSION=_code(7),
        CATALOG_NAME=_prose(100),
        DATETIME=_DATE,
        TERRITORY=many(_COUNTRY),
        CURRENCY=_CURRENCY,
    ),
    BUYER=_group(BUYER_NAME=_prose(50)),
    SUPPLIER=_group(SUPPLIER_ID=_with(_code(250), type=_code(20)), SUPPLIER_NAME=_prose(50)),
    USER_DEFINED_EXTENSIONS=_udx(VERSION=_code(20)),
)
