"""One supplier's catalogue as ETIM xChange 2.0, with a line for each product."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import msgspec

from datapool.exports.catalogues import Catalogue, Heading, Sale
from datapool.exports.losses import Losses
from datapool.standards import codes
from datapool.standards.shapes import Group, Node, many, node, prose
from datapool.standards.spelling import Market
from datapool.standards.xchange_item import fit_item
from datapool.standards.xchange_product import fit_product
from datapool.standards.xchange_shape import COUNTRY, CURRENCY, LANGUAGE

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
    product, articles = sale.product, sale.articles
    number = (product.number if product else None) or (
        f"of article {articles[0].number}" if articles else None
    )
    tree = product and losses.fitted("product", number, lambda notes: fit_product(sale.related(notes), notes))
    if not (product and tree):
        for article in articles:
            losses.record("article", article.number, "xChange has an item only within a product")
        return None
    items: list[Node] = []
    for article in articles:
        fit = partial(fit_item, article, product, market, not items)
        if item := losses.fitted("article", article.number, fit):
            items.append(item)
    if product.net_dimensions and not items:
        why = "is left out: only an item has a place for it"
        losses.value("product", product.number, "net_dimensions", product.net_dimensions, why)
    return tree | node(TradeItem=items)
