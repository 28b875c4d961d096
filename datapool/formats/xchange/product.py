"""One object of `Product` becomes a product's entry."""

import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from datapool.formats.named_values import Node, distinct, unordered
from datapool.formats.steps import Steps
from datapool.formats.xchange.features import read_classifications
from datapool.formats.xchange.header import Header
from datapool.formats.xchange.reading import Reading, covered, paragraphs
from datapool.records import values
from datapool.records.entry import Entry, Partial
from datapool.records.model import (
    EXPIRED,
    Dimensions,
    Feature,
    Language,
    Media,
    Product,
    Relation,
    Texts,
    blank_product,
)

# What xChange can say, and so what it clears by saying nothing.
_PARTS = {
    *("number", "gtin", "status_code", "manufacturer", "manufacturer_gln", "brand", "classifications"),
    *("media", "relations", "customs_number", "country_of_origin", "extra"),
}
# BMEcat's names, where they are not the same in lower case.
RELATIONS = {
    "accessory": "accessories",
    "main_product": "base_product",
    "successor": "followup",
    "other": "others",
}
NET_LENGTHS = {
    "BaseItemNetLength": "length",
    "BaseItemNetWidth": "width",
    "BaseItemNetHeight": "depth",
    "BaseItemNetDiameter": "diameter",
}
_HELD_BY_THE_POOL = re.compile(r"/api/v1/products/\d+/media/\w+$")


class Shared(NamedTuple):
    """What a product's items must know of it."""

    texts: dict[Language, Texts]
    # The ItemLogisticDetails that the product has taken.
    logistics: Any


class ProductReader:
    def __init__(self, header: Header) -> None:
        self._header = header
        self._parts = covered(_PARTS, {"texts", "series"}, header)

    def read(
        self, node: Node, source: bytes, line: int, cut_out: dict[str, list[Feature]]
    ) -> Steps[tuple[Entry, Shared]]:
        items = node.pop("TradeItem", None)
        partial = Partial(blank_product(), self._parts)
        reading = Reading(partial, source, line, self._header)
        product, logistics = reading.record, None
        yield
        _identify(reading, reading.section(node, "ProductIdentification"))
        yield
        _describe(reading, reading.section(node, "ProductDetails"))
        yield
        product.classifications = read_classifications(reading, node, cut_out)
        yield
        product.media = _media(reading, node, "ProductAttachments")
        yield
        product.relations = _relations(reading, node)
        reading.keep("", node)
        yield
        if items:
            logistics = _take_from_items(reading, items)
        if len({media.source for media in product.media}) < len(product.media):
            product.media = distinct(product.media)
        entry = reading.entry
        entry.product = partial
        # Checks may change the product's texts.
        texts = {language: replace(own) for language, own in product.texts.items()}
        return entry, Shared(texts, logistics)


def _identify(reading: Reading[Product], node: Node) -> None:
    product, path = reading.record, "ProductIdentification"
    product.number = reading.code(node, "ManufacturerProductNumber", "number")
    product.manufacturer = reading.code(node, "ManufacturerName", "manufacturer")
    product.manufacturer_gln = reading.code(node, "ManufacturerIdGln", "manufacturer_gln")
    product.gtin = reading.gtin(reading.singled(node, "ProductGtin", path), "ProductGtin", "gtin")
    product.brand = reading.code(node, "BrandName", "brand")
    product.customs_number = reading.code(node, "CustomsCommodityCode", "customs_number")
    reading.singled(node, "CountryOfOrigin", path)
    product.country_of_origin = reading.take(node, "CountryOfOrigin", "country_of_origin", values.upper_code)
    for details, own in reading.each(node, f"{path}/BrandDetails"):
        product.series = product.series or reading.by_language(details, f"{own}/BrandSeries", "series")
    reading.keep(path, node)


def _describe(reading: Reading[Product], details: Node) -> None:
    product = reading.record
    product.status_code = reading.status(details, "ProductStatus")
    for language, texts, node in reading.descriptions(details, "Product"):
        texts.long = reading.take(node, "FullProductDescription", f"texts.{language}.long", paragraphs)
        texts.tender = reading.take(node, "ProductSpecificationText", f"texts.{language}.tender", paragraphs)
        words = reading.every(node, "ProductKeyword")
        texts.keywords = sorted(set(filter(None, map(values.line, words))))
        if texts != Texts():
            product.texts[language] = texts
    reading.keep("ProductDetails", details)


def _media(reading: Reading[Product], owner: Node, member: str) -> list[Media]:
    """An attachment can name a file for each language."""
    found = []
    for attachment, path in reading.each(owner, member):
        purpose = reading.code(attachment, "AttachmentType", "media")
        code = reading.code(attachment, "AttachmentTypeSpecification", "media")
        order = reading.take(attachment, "AttachmentOrder", "media", values.whole)
        for node, own in reading.each(attachment, f"{path}/AttachmentDetails"):
            name = reading.take(node, "AttachmentFilename", "media", _address)
            if source := reading.take(node, "AttachmentUri", "media", _address) or name:
                if name and reading.header.exported and _HELD_BY_THE_POOL.search(source):
                    source = name
                media = Media(source, None, purpose, code, None if name == source else name, order=order)
                if node:
                    media.captions = reading.by_language(node, f"{own}/AttachmentDescription", "media")
                    media.language = _only_language(reading, node)
                found.append(media)
    return sorted(found, key=lambda media: (media.order is None, media.order))


def _address(text: str) -> str | None:
    return None if (address := text.strip()) in ("", "-") else address


def _only_language(reading: Reading[Product], node: Node) -> Language | None:
    given = reading.every(node, "AttachmentLanguage")
    if len(languages := set(map(values.language, given))) == 1:
        return languages.pop()
    if given:
        node["AttachmentLanguage"] = given
    return None


def _relations(reading: Reading[Product], product: Node) -> list[Relation]:
    found = []
    for relation, path in reading.each(product, "ProductRelations"):
        given = (reading.code(relation, "RelationType", "relations") or "other").lower()
        # Version 1.1 has the related product in the relation itself.
        listed = "RelatedProducts" in relation
        for node, _ in reading.each(relation, f"{path}/RelatedProducts") if listed else [(relation, path)]:
            if number := reading.code(node, "RelatedManufacturerProductNumber", "relations"):
                quantity = reading.take(node, "RelatedProductQuantity", "relations", values.decimal)
                found.append(Relation(RELATIONS.get(given, given), number, quantity))
    return unordered(found)


def _take_from_items(reading: Reading[Product], items: list[Node]) -> Any:
    """Only items have net measures, and a product need not have texts. The first that stays gives them.

    An article has no media, so each item's attachments become its product's too, as in BMEcat.
    """
    product, partial, header = reading.record, reading.partial, reading.header
    # The item's own reading reports and keeps what is wrong or left.
    aside = Reading(Partial(blank_product(), frozenset()), b"", 0, header)
    logistics, undescribed, is_first = None, not product.texts, True
    for item in items:
        details = aside.section(item, "ItemDetails")
        if header.deletes and aside.status(details, "ItemStatus") == EXPIRED:
            continue
        if "ItemAttachments" in item:
            product.media += _media(aside, item, "ItemAttachments")
        if is_first and undescribed:
            described = aside.descriptions(details, "Item")
            product.texts = {language: texts for language, texts, _ in described if texts.short}
        if is_first:
            logistics, is_first = _take_measures(reading, item), False
    if is_first and not product.number:
        # Only deleted items tell which product it is, so it is not a new one.
        reading.entry.intent = "amend"
    partial.covered |= {"net_dimensions"}
    if header.type == "complete":
        return logistics
    # A mutation may carry any one of the items, so that only fills gaps, and keeps its own measures.
    partial.hold("net_dimensions")
    if undescribed:
        partial.held |= {f"texts.{language}" for language in (*header.languages, *product.texts)}
        if not product.texts:
            reading.entry.intent = "amend"
    return None


def _take_measures(reading: Reading[Product], item: Node) -> Any:
    product = reading.record
    given = item.get("ItemLogisticDetails")
    if not (type(given) is list and len(given) == 1 and type(given[0]) is dict):
        return None
    node, net, part = dict(given[0]), Dimensions(), "net_dimensions.{}"
    reading.measure(net, node, "NetDimensionUnit", "length", NET_LENGTHS, part)
    reading.measure(net, node, "NetWeightUnit", "weight", {"BaseItemNetWeight": "weight"}, part)
    reading.measure(net, node, "NetVolumeUnit", "volume", {"BaseItemNetVolume": "volume"}, part)
    product.net_dimensions = None if net == Dimensions() else net
    return None if node else given
