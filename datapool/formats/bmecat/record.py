"""One PRODUCT or ARTICLE element becomes an entry: an article, and the product it refers to."""

from typing import Any

import msgspec

from datapool.formats.bmecat import details, features, links, logistics, prices
from datapool.formats.bmecat.header import Defaults
from datapool.formats.bmecat.rules import (
    Reading,
    Rules,
    by_language,
    of_article,
    of_product,
    section,
    udx,
    unless_repeated,
    value,
)
from datapool.formats.bmecat.xml import Element, mode_of, name_of
from datapool.formats.named_values import distinct, unordered
from datapool.formats.steps import Steps
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Entry
from datapool.records.model import Article, Feature, Product

_EXTENSIONS = udx(
    {
        "MIME_INFO": section(udx({"MIME": links.read_media})),
        "DESCRIPTION_VERY_SHORT": details.text("very_short"),
        "TENDER_TEXT": details.text("tender", values.paragraphs),
        "BRAND_NAME": of_product(value("brand", values.code)),
        "PRODUCT_SERIES": of_product(by_language("series")),
        "VALID_FROM": of_article("valid_from", values.first_day),
        "EXPIRATION_DATE": of_article("valid_to", values.last_day),
        "DISCOUNT_GROUP": section(
            udx({"DISCOUNT_GROUP_SUPPLIER": of_article("discount_group", values.code)})
        ),
        "PREDECESSOR_PID": links.read_predecessor,
        "PACKING_UNITS": section(udx({"PACKING_UNIT": logistics.read_package})),
        "PRODUCT_LOGISTIC_DETAILS": logistics.read_net_dimensions,
    }
)


def _not_a_price(reading: Reading, _: Any, element: Element) -> None:
    reading.flaw("structure", element, name_of(element.tag), say("cannot be changed by T_UPDATE_PRICES"))


_PRICE_UPDATE: Rules = {
    "SUPPLIER_PID": of_article("number", values.code),
    "PRODUCT_PRICE_DETAILS": prices.read_prices,
    "USER_DEFINED_EXTENSIONS": section({}),
    "PRODUCT_DETAILS": _not_a_price,
    "PRODUCT_ORDER_DETAILS": _not_a_price,
}
_RECORD: Rules = _PRICE_UPDATE | {
    "PRODUCT_DETAILS": section(details.DETAILS),
    "PRODUCT_FEATURES": features.read_features,
    "PRODUCT_ORDER_DETAILS": logistics.read_ordering,
    "MIME_INFO": section({"MIME": links.read_media}),
    "USER_DEFINED_EXTENSIONS": section(_EXTENSIONS),
    "PRODUCT_REFERENCE": links.read_reference,
    "PRODUCT_LOGISTIC_DETAILS": section(logistics.LOGISTICS),
}

# What BMEcat can say, and so what it clears by saying nothing.
_ARTICLE_PARTS = frozenset(Article.__struct_fields__) - {"product_id", "stock"}
_PRODUCT_PARTS = frozenset(Product.__struct_fields__) - {"attributes", "extra"}
_BY_LANGUAGE = frozenset({"texts", "series", "type_names"})


class RecordReader:
    """Knows what the records of one file cover."""

    def __init__(self, transaction: str, complete: bool, defaults: Defaults) -> None:
        self.transaction, self.defaults = transaction, defaults
        self._article_parts, self._product_parts = _ARTICLE_PARTS, _PRODUCT_PARTS
        if transaction != "T_NEW_CATALOG":
            self._product_parts -= {"categories"}
        if transaction == "T_NEW_PRODUCTDATA":
            self._product_parts = self._product_parts - {"customs_number", "country_of_origin"} | {"extra"}
        if not complete:
            own = {f"{field}.{language}" for field in _BY_LANGUAGE for language in defaults.languages}
            self._article_parts = self._article_parts - _BY_LANGUAGE | own
            self._product_parts = self._product_parts - _BY_LANGUAGE | own

    def read(
        self, record: Element, line: int, line_shift: int, cut_out: list[Feature] | None = None
    ) -> Steps[Entry]:
        """`line_shift` turns the parser's lines into the file's. `cut_out` is emptied if it is used."""
        reading = Reading(record, self.defaults, line, line_shift)
        reading.cut_out = cut_out or []
        entry, prices_only = reading.entry, self.transaction == "T_UPDATE_PRICES"
        yield from reading.fill_in_steps(record, _PRICE_UPDATE if prices_only else _RECORD)
        reading.keep_attributes(record, "mode")
        _settle(reading)
        entry.key = reading.article.record.number
        if (mode := mode_of(record)) == "delete":
            if self.transaction in ("T_NEW_CATALOG", "T_UPDATE_PRODUCTS"):
                return Entry(entry.key, line, "delete")
            reading.flaw(
                "structure",
                record,
                "mode",
                say('has mode="delete", which {transaction} forbids', transaction=self.transaction),
            )
        elif mode not in ("", "new", "update"):
            reading.flaw(
                "structure",
                record,
                "mode",
                say('has mode="{mode}", not new, update or delete', mode=mode[:40]),
            )
        if prices_only:
            entry.intent, entry.article = "amend", reading.article
            entry.article.covered = frozenset({"prices"})
        elif self.transaction == "T_NEW_PRODUCTDATA":
            entry.product = reading.product
            entry.product.covered = self._product_parts | _move_article_to_product(reading)
        else:
            entry.article, entry.product = reading.article, reading.product
            entry.article.covered, entry.product.covered = self._article_parts, self._product_parts
        return entry


def _settle(reading: Reading) -> None:
    """Give the article what it shares with its product, and sort what has no order."""
    article, product = reading.article.record, reading.product.record
    for texts in reading.texts.values():
        texts.keywords = sorted(set(texts.keywords))
    article.texts = product.texts = reading.texts
    article.gtin = product.gtin
    article.extra = unless_repeated(reading.extra)
    product.classifications = features.by_system(reading.classifications)
    if reading.held_price_types:
        reading.article.held |= {f"prices.{price_type}" for price_type in reading.held_price_types}
    if "ordering.price_quantity" in reading.article.held:
        # An amount means nothing without the quantity that it buys.
        article.prices = []
        reading.article.hold("prices")
        for flaw in reading.entry.flaws:
            if flaw.field == "ordering.price_quantity":
                flaw.problem = say("{problem}, so none of the prices can be used", problem=flaw.problem)
    article.prices = distinct(article.prices)
    article.packaging = unordered(article.packaging)
    product.relations = unordered(product.relations)
    if len({media.source for media in product.media}) < len(product.media):
        product.media = distinct(product.media)
    product.media.sort(key=lambda media: (media.order is None, media.order))


def _move_article_to_product(reading: Reading) -> set[str]:
    """With no article to hold them, its values go under the product's `extra`."""
    product = reading.product.record
    rest: dict[str, Any] = msgspec.to_builtins(reading.article.record)
    product.extra = rest.pop("extra", {})
    shared = ("kind", "gtin", "status_code", "texts")
    product.extra |= {f"article/{name}": item for name, item in rest.items() if item and name not in shared}
    return {field for field in ("customs_number", "country_of_origin") if getattr(product, field)}
