"""The canonical order and defaults of a record that was filled field by field."""

from datapool.formats.named_values import distinct, unordered
from datapool.records import values
from datapool.records.entry import Entry
from datapool.records.model import Article, Product, is_etim


def settle_article(article: Article) -> None:
    for price in article.prices:
        price.type, price.from_quantity = price.type.lower(), price.from_quantity or "1"
        price.unit_factor = None if price.unit_factor == "1" else price.unit_factor
        price.territories = price.territories and sorted(set(price.territories))
    article.prices, article.packaging = distinct(article.prices), unordered(article.packaging)
    _settle_texts(article)


def settle_product(product: Product) -> None:
    product.relations = unordered(product.relations)
    product.media.sort(key=lambda media: (media.order is None, media.order))
    for system, classification in product.classifications.items():
        if is_etim(system):
            classification.features.sort(key=lambda feature: feature.code or "")
            for feature in classification.features:
                feature.values = list(filter(None, map(values.etim_value, feature.values)))
    _settle_texts(product)


def note_gtins(entry: Entry) -> None:
    """The GTIN check looks only at those that a reader has noted."""
    article, product = entry.article, entry.product
    packages = article.record.packaging if article else ()
    for holder in (article and article.record, product and product.record, *packages):
        if holder and holder.gtin:
            entry.spellings.setdefault(holder.gtin, (holder.gtin, entry.line))


def _settle_texts(record: Article | Product) -> None:
    for texts in record.texts.values():
        if texts.keywords:
            texts.keywords = sorted(set(texts.keywords))
