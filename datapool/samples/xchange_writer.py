"""Sample products as an ETIM xChange 2.0 file. It has no scale prices, so it lacks the box price."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct
from datapool.samples.writer import ISSUED, MEDIA, NO_VALUE

_LANGUAGES = {"eng": "en-GB", "dut": "nl-NL"}
_END = b"]}]}"


def write_xchange(
    path: Path, company: Company, products: Iterable[SampleProduct], release: str = "10.0"
) -> None:
    """Write a complete catalogue, with a line for each product."""
    top = {
        "SchemaVersion": "2.0",
        "CatalogueId": company.code,
        "CatalogueType": "FULL",
        "CatalogueValidityStart": ISSUED,
        "Country": ["NL"],
        "Language": list(_LANGUAGES.values()),
        "CurrencyCode": "EUR",
        "Supplier": [{"SupplierName": company.name, "SupplierIdGln": company.gln, "Product": []}],
    }
    with path.open("wb") as file:
        file.write(msgspec.json.encode(top).removesuffix(_END))
        for place, product in enumerate(products):
            file.write((b",\n" if place else b"\n") + msgspec.json.encode(_product(product, release)))
        file.write(b"\n" + _END + b"\n")


def _product(product: SampleProduct, release: str) -> dict[str, Any]:
    similar = [{"RelatedManufacturerProductNumber": number} for number in product.similar_maker_numbers]
    return {
        "ProductIdentification": {
            "ManufacturerName": product.maker.name,
            "ManufacturerProductNumber": product.maker_number,
            "ProductGtin": [product.gtin],
            "BrandName": product.maker.brand,
            "BrandDetails": [{"BrandSeries": [{"Language": "en-GB", "BrandSeries": product.series}]}],
            "CustomsCommodityCode": product.family.customs_number,
            "CountryOfOrigin": [product.maker.country],
        },
        "ProductDetails": {
            "ProductDescriptions": [
                {
                    "DescriptionLanguage": _LANGUAGES[language],
                    "MinimalProductDescription": text.short,
                    "FullProductDescription": text.long,
                    "ProductKeyword": text.keywords,
                }
                for language, text in product.texts.items()
            ]
        },
        "ProductRelations": [{"RelationType": "SIMILAR", "RelatedProducts": similar}] if similar else [],
        "Legislation": {"RohsIndicator": "true", "CeMarking": True},
        "ProductAttachments": [
            {
                "AttachmentType": "ATX099" if ending.endswith(".pdf") else "ATX018",
                "AttachmentDetails": [{"AttachmentUri": product.maker_number + ending}],
            }
            for ending in MEDIA.values()
        ],
        "EtimClassification": [
            {
                "EtimReleaseVersion": release,
                "EtimClassCode": product.family.etim_class,
                "EtimFeatures": [
                    {"EtimFeatureCode": code} | _value(one) for code, one in product.features.items()
                ],
            }
        ],
        "TradeItem": [_item(product)],
    }


def _value(value: str) -> dict[str, Any]:
    if value in NO_VALUE:
        return {"ReasonNoValue": value}
    if value in ("true", "false"):
        return {"EtimValueLogical": value == "true"}
    lower, _, upper = value.partition("..")
    if upper:
        return {"EtimValueRangeLower": lower, "EtimValueRangeUpper": upper}
    return {"EtimValueCode" if value.startswith("EV") else "EtimValueNumeric": value}


def _item(product: SampleProduct) -> dict[str, Any]:
    terms = {"PriceUnit": "C62", "PriceQuantity": "1", "Vat": "21", "PriceValidityDate": ISSUED}
    net = {"NetPrice": product.net_price} if product.net_price else {}
    box = {"PackagingTypeCode": "CT", "PackagingQuantity": str(product.family.per_box)}
    return {
        "ItemIdentification": {
            "SupplierItemNumber": product.number,
            "ItemGtin": [product.gtin],
            "DiscountGroupId": product.family.code,
        },
        "ItemLogisticDetails": [{"BaseItemNetWeight": product.kilograms, "NetWeightUnit": "KGM"}],
        "Ordering": {
            "OrderUnit": "C62",
            "MinimumOrderQuantity": "1",
            "OrderStepSize": "1",
            "StandardOrderLeadTime": product.delivery_days,
            "UseUnit": "C62",
            "UseUnitConversionFactor": "1",
        },
        "Pricing": [terms | {"GrossListPrice": product.price} | net],
        "PackagingUnit": [{"PackagingIdentification": box | {"PackagingGtin": [product.box_gtin]}}],
    }
