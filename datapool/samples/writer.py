"""Sample products as an ETIM BMEcat 5.0 file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from datapool.exports.bmecat import document
from datapool.samples.companies import Company
from datapool.samples.families import Bilingual, families
from datapool.samples.generator import SampleProduct
from datapool.samples.records import as_records, heading
from datapool.standards.bmecat_product import product_element
from datapool.standards.bmecat_shape import udx
from datapool.standards.shapes import TEXT, Node
from datapool.standards.xml import xml

_MARKS = udx({"ROHS_INDICATOR": "true", "CE_MARKING": "true"})
_TRADES = {
    "electrical": ("Electrical", "Elektrotechniek"),
    "plumbing": ("Plumbing", "Sanitair"),
    "heating": ("Heating and ventilation", "Verwarming en ventilatie"),
}


def write_catalogue(
    path: Path,
    company: Company,
    products: Iterable[SampleProduct],
    categories: bool = False,
    release: str = "10.0",
) -> None:
    """Write a complete catalogue. BMEcat 2005 allows `categories`, but ETIM's own XSD does not."""
    with path.open("wb") as file:
        file.writelines(document(heading(company), _elements(company, products, categories, release)))


def _elements(
    company: Company, products: Iterable[SampleProduct], categories: bool, release: str
) -> Iterator[str]:
    group_maps = []
    if categories:
        yield xml("CATALOG_GROUP_SYSTEM", {"CATALOG_STRUCTURE": list(_groups(company))})
    for product in products:
        element = product_element(*as_records(product, release, product.similar_numbers), [])
        element["USER_DEFINED_EXTENSIONS"] |= _MARKS
        yield xml("PRODUCT", element)
        if categories:
            group_maps.append({"PROD_ID": product.number, "CATALOG_GROUP_ID": product.family.code})
    yield xml("PRODUCT_TO_CATALOGGROUP_MAP", group_maps)


def _groups(company: Company) -> Iterator[Node]:
    yield _group("root", "1", ("Range", "Assortiment"), parent="0")
    for trade in dict.fromkeys(maker.trade for maker in company.makers):
        yield _group("node", trade, _TRADES[trade], parent="1")
        for family in families(trade):
            yield _group("leaf", family.code, family.name, parent=trade)


def _group(kind: str, code: str, name: Bilingual, parent: str) -> Node:
    names = [{"@lang": "eng", TEXT: name[0]}, {"@lang": "dut", TEXT: name[1]}]
    return {"@type": kind, "GROUP_ID": code, "GROUP_NAME": names, "PARENT_ID": parent}
