"""One supplier's catalogue as ETIM BMEcat 5.0."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from datapool.exports.catalogues import Catalogue, Heading, Sale
from datapool.exports.losses import Losses
from datapool.records.fields import SHARED_FIELDS
from datapool.records.model import Article, blank_product
from datapool.standards import codes
from datapool.standards.bmecat_product import fit_element
from datapool.standards.bmecat_shape import HEADER, udx
from datapool.standards.shapes import TEXT, Node, Note, node
from datapool.standards.spelling import Market
from datapool.standards.xml import xml

_ROOT = '<BMECAT version="2005" xmlns="https://www.etim-international.com/bmecat/50">'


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
    def fit(article: Article, notes: list[Note]) -> Node:
        return fit_element(article, sale.related(notes) if sale.product else blank_product(), notes)

    def differs(article: Article) -> bool:
        return any(getattr(article, one) != getattr(sale.product, one, None) for one in SHARED_FIELDS)

    if sale.product and not sale.articles:
        losses.record("product", sale.product.number, "BMEcat has a product only with an article")
    # The first in the file describes the product.
    for article in sorted(sale.articles, key=differs):
        if element := losses.fitted("article", article.number, partial(fit, article)):
            yield element
