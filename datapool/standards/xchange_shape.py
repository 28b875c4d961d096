"""What ETIM xChange 2.0 allows in a `Product`, and in a `TradeItem` of it."""

from typing import Any

from datapool.formats.xchange.reading import STATUSES
from datapool.standards import codes
from datapool.standards.shapes import (
    DAY,
    Group,
    Misfit,
    Note,
    Required,
    Shape,
    Vital,
    code,
    exactly,
    like,
    many,
    number,
    one_of,
    prose,
)

DECIMALS = 4
LANGUAGE = like("[a-z]{2}-[A-Z]{2}", "a language that has a two-letter code")
COUNTRY = like("[A-Z]{2}", "a two-letter code")
CURRENCY = like("[A-Z]{3}", "a three-letter code")
# By preference.
LENGTH_UNITS = ("MTR", "MMT", "CMT", "DMT", "KMT", "INH", "FOT", "YRD", "SMI")
WEIGHT_UNITS = ("KGM", "GRM", "MGM", "TNE", "LBR", "ONZ", "LTN")
VOLUME_UNITS = ("MTQ", "LTR", "MLT", "MMQ", "INQ", "FTQ", "GLL", "QT", "PT", "OZA")


def _group(**members: Any) -> Group:
    return Group(members)


def _flag(given: Any, _: list[Note]) -> bool:
    if type(given) is not bool:
        raise Misfit("is not true or false")
    return given


def _whole(least: int, digits: int = 15) -> Shape:
    shape = number(digits, 0, least)
    return lambda given, notes: int(shape(given, notes))


def _distinct(shape: Shape) -> Shape:
    listed = many(shape)
    return lambda given, notes: list(dict.fromkeys(listed(given, notes)))


def _texts(name: str, text: Shape) -> dict[str, Shape]:
    return {name: many(Group({"Language": Vital(LANGUAGE), name: Required(text)}))}


_SIZE, _MONEY, _SIGNED = number(12, DECIMALS), number(11, DECIMALS), number(12, DECIMALS, None)
_UNIT, _STATUS = one_of(codes.XCHANGE_UNITS), one_of(STATUSES)
_GTINS = _distinct(like("[0-9]{8,14}", "8 to 14 digits"))
_REST = r"([\w.~:/?@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*"
_URI = like(rf"(?a)[A-Za-z]+://[\w.-]+(:\d+)?([/?]{_REST})?(#{_REST})?", "an address")
_RELATION = one_of(
    """
    ACCESSORY CONSISTS_OF CONSUMABLES CROSS-SELLING MAIN_PRODUCT MANDATORY OTHER PREDECESSOR REFURBISHED
    SELECT SIMILAR SPAREPART SUCCESSOR UPSELLING USED
    """
)

_IDENTIFICATION = _group(
    ManufacturerIdGln=like("[0-9]{13}", "13 digits"),
    ManufacturerIdDuns=like("[0-9]{9}", "9 digits"),
    ManufacturerName=Required(code(80)),
    ManufacturerShortname=code(15),
    ManufacturerProductNumber=Required(code(35)),
    ProductGtin=_GTINS,
    UnbrandedProduct=_flag,
    BrandName=code(50),
    BrandDetails=many(Group(_texts("BrandSeries", code(50)))),
    **dict.fromkeys(("ProductAnnouncementDate", "ProductValidityDate", "ProductObsolescenceDate"), DAY),
    CustomsCommodityCode=code(16, 6),
    FactorCustomsCommodityCode=_MONEY,
    CountryOfOrigin=_distinct(COUNTRY),
)
_DESCRIPTION = _group(
    DescriptionLanguage=Vital(LANGUAGE),
    MinimalProductDescription=Required(prose(80)),
    UniqueMainProductDescription=prose(255),
    FullProductDescription=prose(10_000),
    ProductSpecificationText=prose(10_000),
    ProductKeyword=_distinct(code(50)),
)
_DETAILS = _group(
    ProductStatus=_STATUS,
    ProductType=one_of("PHYSICAL CONTRACT LICENCE SERVICE"),
    CustomisableProduct=_flag,
    ProductDescriptions=Required(many(_DESCRIPTION)),
    HasSerialNumber=_flag,
    WarrantyConsumer=_whole(0, 3),
    WarrantyBusiness=_whole(0, 3),
    RelatedManufacturerProductGroup=_distinct(code(50)),
)
_RELATED = _group(
    RelatedManufacturerProductNumber=Required(code(35)), RelatedProductQuantity=exactly(_whole(1))
)
_FILE = _group(
    AttachmentLanguage=_distinct(LANGUAGE),
    AttachmentFilename=code(100),
    AttachmentUri=Required(_URI),
    **_texts("AttachmentDescription", prose(255)),
)
_ATTACHMENT = _group(
    AttachmentType=Required(one_of(codes.ATTACHMENT_TYPES)),
    AttachmentTypeSpecification=one_of(codes.ATTACHMENT_SPECIFICATIONS),
    AttachmentOrder=_whole(1),
    AttachmentDetails=Required(many(_FILE)),
)
# A feature that lost its value would say that there is none.
_ETIM_FEATURE = _group(
    EtimFeatureCode=Required(like("EF([0-9]{6}|I[0-9]{5}|[A-Z]{2}[0-9]{4})", "an ETIM feature")),
    EtimValueCode=Vital(like("EV[0-9]{6}", "an ETIM value")),
    **dict.fromkeys(("EtimValueNumeric", "EtimValueRangeLower", "EtimValueRangeUpper"), Vital(_SIGNED)),
    EtimValueLogical=_flag,
    **_texts("EtimValueDetails", prose(255)),
    ReasonNoValue=one_of(codes.NO_VALUE),
)
_ETIM = _group(
    EtimReleaseVersion=Required(like(r"[0-9]{1,2}\.[0-9]|DYNAMIC", "an ETIM release")),
    EtimClassCode=Required(like("EC[0-9]{6}", "an ETIM class")),
    EtimFeatures=many(_ETIM_FEATURE),
)
_OTHER_FEATURE = _group(
    ClassificationFeatureName=Required(code(100)),
    ClassificationFeatureValue1=Required(code(100)),
    ClassificationFeatureValue2=Vital(code(100)),
    ClassificationFeatureUnit=Vital(code(100)),
)
_OTHER_CLASS = _group(
    ClassificationName=Required(code(35)),
    ClassificationVersion=code(10),
    ClassificationClassCode=Required(code(100)),
    ClassificationFeatures=many(_OTHER_FEATURE),
)
# The pool has no fields for these, so they come from `extra` alone.
_LEGISLATION = _group(
    **dict.fromkeys(("ElectricComponentContained", "BatteryContained", "CeMarking", "SdsIndicator"), _flag),
    **dict.fromkeys(("LimitedQuantities", "ExceptedQuantities", "EnvironmentalHazards"), _flag),
    **dict.fromkeys(("LiIonTested", "Nos274"), _flag),
    **dict.fromkeys(("NetWeightHazardousSubstances", "VolumeHazardousSubstances"), _SIZE),
    **dict.fromkeys(("LithiumAmount", "BatteryEnergy"), _SIZE),
    WeeeCategory=one_of("1 2 3 4 5 6"),
    RohsIndicator=one_of("true false exempt"),
    RohsExemptionNumber=code(20),
    ReachIndicator=one_of(["true", "false", "no data"]),
    ReachDate=DAY,
    SvhcIdentification=many(
        _group(
            CasNumber=like("[0-9]{2,7}-[0-9]{2}-[0-9]", "a CAS number"),
            EcNumber=like("[0-9]{3}-[0-9]{3}-[0-9]", "an EC number"),
        )
    ),
    ScipNumber=code(36, 36),
    UfiCode=like("([a-zA-Z0-9]{4}-){3}[a-zA-Z0-9]{4}", "a UFI"),
    UnNumber=like("[0-9]{4}", "four digits"),
    HazardClass=_distinct(one_of(codes.HAZARD_CLASSES)),
    AdrCategory=one_of("0 1 2 3 4"),
    **_texts("UnShippingName", code(255)),
    PackingGroup=one_of("I II III"),
    AggregationState=one_of("L S G"),
    SpecialProvisionId=_distinct(like("SP[0-9]{2,3}", "a special provision")),
    ClassificationCode=code(5),
    HazardLabel=_distinct(code(3)),
    TunnelCode=one_of("A B B1000C B/D B/E C C5000D C/D C/E D D/E E"),
    LabelCode=_distinct(like("GHS0[1-9]", "a GHS label")),
    SignalWord=one_of("D W"),
    HazardStatement=_distinct(code(6, 4)),
    PrecautionaryStatement=_distinct(like("P[0-9]{3}", "a precautionary statement")),
    HazardTrigger=_distinct(code(100)),
    EprelRegistrationNumber=like("[0-9]{1,19}", "an EPREL number"),
)
PRODUCT = _group(
    ProductIdentification=Required(_IDENTIFICATION),
    ProductDetails=_DETAILS,
    ProductRelations=many(_group(RelationType=Required(_RELATION), RelatedProducts=Required(many(_RELATED)))),
    Legislation=_LEGISLATION,
    ProductAttachments=many(_ATTACHMENT),
    EtimClassification=many(_ETIM),
    OtherClassifications=many(_OTHER_CLASS),
)

_ITEM_IDENTIFICATION = _group(
    SupplierItemNumber=Required(code(35)),
    **dict.fromkeys(("SupplierAltItemNumber", "ManufacturerItemNumber", "BuyerItemNumber"), code(35)),
    ItemGtin=_GTINS,
    DiscountGroupId=code(20),
    **_texts("DiscountGroupDescription", code(100)),
    BonusGroupId=code(20),
    **_texts("BonusGroupDescription", code(100)),
    ItemValidityDate=DAY,
    ItemObsolescenceDate=DAY,
)
_ITEM_DESCRIPTION = _group(
    DescriptionLanguage=Vital(LANGUAGE),
    MinimalItemDescription=Required(prose(80)),
    UniqueMainItemDescription=prose(255),
)
_ITEM_DETAILS = _group(
    ItemStatus=_STATUS,
    ItemCondition=one_of("NEW USED REFURBISHED"),
    StockItem=_flag,
    ShelfLifePeriod=_whole(0, 3),
    ItemDescriptions=Required(many(_ITEM_DESCRIPTION)),
)
_ITEM_RELATION = _group(
    RelatedSupplierItemNumber=Required(code(35)),
    RelatedManufacturerItemNumber=code(35),
    RelatedItemGtin=_GTINS,
    RelationType=Required(_RELATION),
    RelatedItemQuantity=Required(_whole(1)),
)
_NET_MEASURES = _group(
    **{f"BaseItemNet{one}": _SIZE for one in ("Length", "Width", "Height", "Diameter", "Weight", "Volume")},
    NetDimensionUnit=one_of(LENGTH_UNITS),
    NetWeightUnit=one_of(WEIGHT_UNITS),
    NetVolumeUnit=one_of(VOLUME_UNITS),
)
_ORDERING = _group(
    OrderUnit=Required(_UNIT),
    MinimumOrderQuantity=Required(_SIZE),
    OrderStepSize=Required(_SIZE),
    StandardOrderLeadTime=_whole(0),
    UseUnit=_UNIT,
    UseUnitConversionFactor=_SIZE,
    SingleUseUnitQuantity=_SIZE,
    AlternativeUseUnit=_UNIT,
    AlternativeUseUnitConversionFactor=_SIZE,
)
_PRICING = _group(
    PriceUnit=Required(_UNIT),
    PriceUnitFactor=Vital(_MONEY),
    PriceQuantity=Required(exactly(number(5, DECIMALS))),
    **dict.fromkeys(("GrossListPrice", "NetPrice", "RecommendedRetailPrice"), _MONEY),
    Vat=number(2, 2),
    PriceValidityDate=DAY,
    PriceExpiryDate=DAY,
)
_PACKAGE_IDENTIFICATION = _group(
    PackagingGtin=_GTINS,
    PackagingTypeCode=Required(one_of(codes.XCHANGE_PACKAGES)),
    **_texts("PackagingUnitName", code(20)),
    PackagingQuantity=_SIZE,
)
_PACKAGE_MEASURES = _group(
    **{f"PackagingType{one}": _SIZE for one in ("Length", "Width", "Height", "Diameter", "Weight")},
    PackagingTypeDimensionUnit=one_of(LENGTH_UNITS),
    PackagingTypeWeightUnit=one_of(WEIGHT_UNITS),
)
ITEM = _group(
    ItemIdentification=Required(_ITEM_IDENTIFICATION),
    ItemDetails=_ITEM_DETAILS,
    ItemRelations=many(_ITEM_RELATION),
    ItemLogisticDetails=many(_NET_MEASURES),
    Ordering=Required(_ORDERING),
    Pricing=many(_PRICING),
    PackagingUnit=many(
        _group(
            PackagingIdentification=Required(_PACKAGE_IDENTIFICATION),
            PackagingLogisticDetails=many(_PACKAGE_MEASURES),
        )
    ),
)
