"""One supplier's catalogue as ETIM xChange 2.0, with a line for each product."""

from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
from msgspec.structs import replace

from datapool.exports.content import Market
from datapool.exports.losses import Losses
from datapool.exports.standards import codes
from datapool.exports.standards.catalogue import Catalogue, Heading, Sale
from datapool.exports.standards.records import fitted, renamed, restore_extra
from datapool.exports.standards.shapes import Group, Node, Note, many, node, prose
from datapool.exports.standards.xchange_item import item_object
from datapool.exports.standards.xchange_product import product_object
from datapool.exports.standards.xchange_shape import COUNTRY, CURRENCY, ITEM, LANGUAGE, PRODUCT
from datapool.records.model import Article, Product

_END = b"]}]}"
_HEADING = Group(
    {"id": prose(20), "name": prose(80), "languages": many(LANGUAGE), "currency": CURRENCY}
    | {"countries": many(COUNTRY)}
)


def write(catalogue: Catalogue, losses: Losses) -> Iterator[bytes]:
    """Nothing if no record fits, since the schema wants at least one."""
    top = _fitted_heading(catalogue.heading)
    market = Market(top.get("currency"), tuple(top.get("countries", ())))
    products = filter(None, (_product(sale, market, losses) for sale in catalogue.sales))
    if first := next(products, None):
        yield from document(catalogue.heading, chain([first], products))


def document(heading: Heading, products: Iterable[Node]) -> Iterator[bytes]:
    given = _fitted_heading(heading)
    top = node(
        SchemaVersion="2.0",
        CatalogueId=given["id"],
        CatalogueType="FULL",
        GenerationDate=heading.day.isoformat(),
        NameDataCreator=heading.creator,
        CatalogueValidityStart=heading.day.isoformat(),
        Country=given.get("countries"),
        CurrencyCode=given.get("currency"),
    )
    top["Language"] = given.get("languages", [])
    top["Supplier"] = [node(SupplierName=given["name"], SupplierIdGln=heading.gln) | {"Product": []}]
    yield msgspec.json.encode(top).removesuffix(_END)
    for place, product in enumerate(products):
        yield (b",\n" if place else b"\n") + msgspec.json.encode(product)
    yield b"\n" + _END + b"\n"


def _fitted_heading(heading: Heading) -> Node:
    """The prices of any other market than the most used are left out."""
    currency, countries = next(iter(heading.markets), Market(None, ()))
    languages = list(map(codes.xchange_language, heading.languages))
    given = node(id=heading.code, name=heading.name, currency=currency, countries=list(countries))
    return _HEADING(given | {"languages": languages}, [])


def _product(sale: Sale, market: Market, losses: Losses) -> Node | None:
    product, tree = sale.product, None
    if product:
        notes: list[Note] = []
        related = replace(product, relations=list(renamed(product.relations, sale.numbers, notes)))
        tree = product_object(related, notes)
        notes += restore_extra(PRODUCT, tree, product.extra)
        tree = fitted(PRODUCT, tree, notes, losses, "product", product.number or _first_number(sale))
    if not (product and tree):
        for article in sale.articles:
            losses.record("article", article.number, "xChange has an item only within a product")
        return None
    items: list[Node] = []
    for article in sale.articles:
        if item := _item(article, product, market, not items, losses):
            items.append(item)
    if product.net_dimensions and not items:
        why = "is left out: only an item has a place for it"
        losses.value("product", product.number, "net_dimensions", product.net_dimensions, why)
    return tree | node(TradeItem=items)


def _first_number(sale: Sale) -> str | None:
    return f"of article {sale.articles[0].number}" if sale.articles else None


def _item(article: Article, product: Product, market: Market, first: bool, losses: Losses) -> Node | None:
    notes: list[Note] = []
    tree = item_object(article, product, market, notes)
    if "ItemLogisticDetails" in article.extra and not first:
        # Its own measures. The first item's are the product's.
        tree.pop("ItemLogisticDetails", None)
    notes += restore_extra(ITEM, tree, article.extra)
    item = fitted(ITEM, tree, notes, losses, "article", article.number)
    # It is required, but may be empty.
    return item | {"Pricing": item.get("Pricing", [])} if item else None
