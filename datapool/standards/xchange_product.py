"""A product as the tree of an xChange `Product`, without its items."""

from typing import Any
from urllib.parse import quote

from datapool.formats.xchange.product import RELATIONS
from datapool.formats.xchange.reading import STATUSES
from datapool.records.model import Classification, Feature, Language, Media, Product, Relation, Texts, is_etim
from datapool.records.values import UNKNOWN_LANGUAGE
from datapool.standards import codes
from datapool.standards.shapes import Node, Note, left_out, node
from datapool.standards.spelling import (
    lost_of_features,
    restore_extra,
    spelt_gtin,
    system_name,
    without_place,
)
from datapool.standards.xchange_shape import PRODUCT

MINIMAL_LENGTH = 80

_STATUSES = {code: name for name, code in STATUSES.items()}
_RELATIONS = {own: theirs for theirs, own in RELATIONS.items()}
_UNCARRIED = ("description", "translations", "group", "node", "parent_node")


def fit_product(product: Product, notes: list[Note]) -> Node:
    tree = product_object(product, notes)
    notes += restore_extra(PRODUCT, tree, product.extra)
    return PRODUCT(tree, notes)


def product_object(product: Product, notes: list[Note]) -> Node:
    """Not yet fitted, so it may be invalid."""
    notes += without_place(product, ("type_names", "categories", "attributes"))
    classes = product.classifications.items()
    descriptions = [
        description(language, texts, "Product") | _long_texts(language, texts, notes)
        for language, texts in product.texts.items()
    ]
    return node(
        ProductIdentification=node(
            ManufacturerIdGln=product.manufacturer_gln,
            ManufacturerName=product.manufacturer,
            ManufacturerProductNumber=product.number,
            ProductGtin=gtins(product.gtin),
            BrandName=product.brand,
            BrandDetails=product.series and [in_languages("BrandSeries", product.series)],
            CustomsCommodityCode=product.customs_number,
            CountryOfOrigin=product.country_of_origin and [product.country_of_origin],
        ),
        ProductDetails=node(ProductStatus=status(product.status_code), ProductDescriptions=descriptions),
        ProductRelations=[_relation(one, notes) for one in product.relations],
        ProductAttachments=[_attachment(one, notes) for one in product.media],
        EtimClassification=[_etim(system, one, notes) for system, one in classes if is_etim(system)],
        OtherClassifications=[_other(system, one, notes) for system, one in classes if not is_etim(system)],
    )


def status(code: str) -> str:
    return _STATUSES.get(code, code)


def gtins(gtin: str | None) -> list[Any]:
    return [spelt_gtin(gtin)] if gtin else []


def in_languages(name: str, texts: dict[Language, str]) -> Node:
    return node(**{name: [{"Language": codes.xchange_language(one), name: texts[one]} for one in texts]})


def description(language: Language, texts: Texts, of: str) -> Node:
    """`of` is Product or Item. A short text that is too long for the minimal one is also given whole."""
    minimal = texts.very_short or texts.short
    whole = texts.short if texts.very_short or len(minimal or "") > MINIMAL_LENGTH else None
    return node(
        DescriptionLanguage=None if language == UNKNOWN_LANGUAGE else codes.xchange_language(language),
        **{f"Minimal{of}Description": minimal, f"UniqueMain{of}Description": whole},
    )


def _long_texts(language: Language, texts: Texts, notes: list[Note]) -> Node:
    notes += without_place(texts, ("remarks",), f"texts.{language}.")
    return node(
        FullProductDescription=texts.long,
        ProductSpecificationText=texts.tender,
        ProductKeyword=texts.keywords,
    )


def _relation(relation: Relation, notes: list[Note]) -> Node:
    notes += without_place(relation, ("descriptions",), "relations.")
    related = node(RelatedManufacturerProductNumber=relation.number, RelatedProductQuantity=relation.quantity)
    kind = relation.type or "others"
    return {"RelationType": _RELATIONS.get(kind, kind).upper(), "RelatedProducts": [related]}


def _attachment(media: Media, notes: list[Note]) -> Node:
    """A file that the pool holds has the pool's address."""
    notes += without_place(media, ("type", "alt_texts"), "media.")
    kind, specification = codes.attachment_codes(media)
    if (kind, specification) != (media.purpose, media.code):
        notes.append(Note("media.code", media.source, f"is given as {kind} {specification or ''}".strip()))
    source, held = media.source or "", media.stored and media.stored.url
    if (address := held or quote(source, safe="%/:?#@!$&'()*+,;=")) not in (held, source):
        notes.append(Note("media.source", source, "is percent-encoded"))
    file = node(
        AttachmentLanguage=media.language and [codes.xchange_language(media.language)],
        AttachmentFilename=source if held else media.file_name,
        AttachmentUri=address,
        **in_languages("AttachmentDescription", media.captions),
    )
    return node(
        AttachmentType=kind,
        AttachmentTypeSpecification=specification,
        AttachmentOrder=media.order,
        AttachmentDetails=[file],
    )


def _etim(system: str, classification: Classification, notes: list[Note]) -> Node:
    notes += lost_of_features(system, classification, (*_UNCARRIED, "unit"))
    return node(
        EtimReleaseVersion=classification.release,
        EtimClassCode=classification.code,
        EtimFeatures=list(map(_etim_feature, _of_two_values(system, classification, notes))),
    )


def _etim_feature(feature: Feature) -> Node:
    found: Node = node(EtimFeatureCode=feature.code)
    match feature.values:
        case [lower, upper]:
            found |= {"EtimValueRangeLower": lower, "EtimValueRangeUpper": upper}
        case ["true" | "false" as logical]:
            found["EtimValueLogical"] = logical == "true"
        case [value]:
            found["EtimValueCode" if value.startswith("EV") else "EtimValueNumeric"] = value
    if feature.details in codes.NO_VALUE:
        found["ReasonNoValue"] = feature.details
    elif feature.details:
        found["EtimValueDetails"] = [{"EtimValueDetails": feature.details}]
    return found


def _other(system: str, classification: Classification, notes: list[Note]) -> Node:
    notes += lost_of_features(system, classification, (*_UNCARRIED, "details"))
    whole = system_name(system, classification)
    name, _, version = whole.rpartition("-")
    versioned = name and version[:1].isdigit() and len(version) <= 10
    return node(
        ClassificationName=name if versioned else whole,
        ClassificationVersion=version if versioned else None,
        ClassificationClassCode=classification.code,
        ClassificationFeatures=[
            node(
                ClassificationFeatureName=one.name or one.code,
                **{f"ClassificationFeatureValue{n}": value for n, value in enumerate(one.values, 1)},
                ClassificationFeatureUnit=one.unit,
            )
            for one in _of_two_values(system, classification, notes)
        ],
    )


def _of_two_values(system: str, classification: Classification, notes: list[Note]) -> list[Feature]:
    """Those with no more than that."""
    place, features = f"classifications.{system}.features", classification.features
    notes += (left_out(place, one, "it has over two values") for one in features if len(one.values) > 2)
    return [one for one in features if len(one.values) <= 2]
