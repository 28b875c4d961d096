"""One supplier's catalogue as ETIM BMEcat 5.0."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec.structs import replace

from datapool.exports.content import Market
from datapool.exports.losses import Losses
from datapool.exports.standards import codes
from datapool.exports.standards.bmecat_product import product_element
from datapool.exports.standards.bmecat_shape import EXTENSION, HEADER, PRODUCT, udx
from datapool.exports.standards.catalogue import Catalogue, Heading, Sale
from datapool.exports.standards.records import fitted, renamed, restore_extra
from datapool.exports.standards.shapes import TEXT, Node, Note, left_out, node
from datapool.exports.standards.xml import xml
from datapool.formats.bmecat.details import STATUSES
from datapool.records.model import REGULAR, Article, Product, blank_product

_ROOT = '<BMECAT version="2005" xmlns="https://www.etim-international.com/bmecat/50">'
_EXTENSIONS, _STATUS = "USER_DEFINED_EXTENSIONS", "PRODUCT_DETAILS/PRODUCT_STATUS"


def write(catalogue: Catalogue, losses: Losses) -> Iterator[bytes]:
    """Nothing if no record fits, since the schema wants at least one."""
    elements = (xml("PRODUCT", one) for sale in catalogue.sales for one in _products(sale, losses))
    if first := next(elements, None):
        yield from document(catalogue.heading, chain([first], elements))


def document(heading: Heading, elements: Iterable[str]) -> Iterator[bytes]:
    header = xml("HEADER", HEADER(_header(heading), []))
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{_ROOT}\n{header}<T_NEW_CATALOG>\n'.encode()
    yield from map(str.encode, elements)
    yield b"</T_NEW_CATALOG>\n</BMECAT>\n"


def _header(heading: Heading) -> Node:
    spelt = codes.bmecat_languages()
    default, *others = [spelt[one] for one in heading.languages if one in spelt]
    # A default would also hold for the prices that have none.
    market = heading.markets[0] if len(heading.markets) == 1 else Market(None, ())
    return node(
        GENERATOR_INFO=heading.creator,
        CATALOG=node(
            LANGUAGE=[{"@default": "true", TEXT: default}, *others],
            CATALOG_ID=heading.code,
            CATALOG_VERSION="1.0",
            CATALOG_NAME=heading.name,
            DATETIME={"@type": "generation_date", "DATE": heading.day.isoformat()},
            TERRITORY=list(market.territories),
            CURRENCY=market.currency,
        ),
        BUYER={"BUYER_NAME": "Any buyer"},
        SUPPLIER=node(
            SUPPLIER_ID=heading.gln and {"@type": "gln", TEXT: heading.gln}, SUPPLIER_NAME=heading.name
        ),
        USER_DEFINED_EXTENSIONS=udx({"VERSION": "5.0"}),
    )


def _products(sale: Sale, losses: Losses) -> Iterator[Node]:
    product = sale.product or blank_product()
    if not sale.articles:
        losses.record("product", product.number, "BMEcat has a product only with an article")
    # The first in the file describes the product.
    for article in sorted(sale.articles, key=lambda one: _shared(one) != _shared(product)):
        notes: list[Note] = []
        related = replace(product, relations=list(renamed(product.relations, sale.numbers, notes)))
        tree = product_element(article, related, notes)
        _restore_extra(tree, article, notes)
        if tree := fitted(PRODUCT, tree, notes, losses, "article", article.number):
            # It is required, but may be empty.
            yield {name: tree.get(name, {}) for name in PRODUCT.members if name in (*tree, _EXTENSIONS)}


def _shared(record: Article | Product) -> tuple[Any, ...]:
    return record.gtin, record.status_code, record.texts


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
