"""Sample products as an ETIM xChange 2.0 file. It has no scale prices, so it lacks the box price."""

from collections.abc import Iterable
from pathlib import Path

from datapool.exports.xchange import document
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct
from datapool.samples.records import as_records, heading
from datapool.standards.shapes import Node
from datapool.standards.spelling import Market
from datapool.standards.xchange_item import item_object
from datapool.standards.xchange_product import product_object


def write_xchange(
    path: Path, company: Company, products: Iterable[SampleProduct], release: str = "10.0"
) -> None:
    """Write a complete catalogue, with a line for each product."""
    with path.open("wb") as file:
        file.writelines(document(heading(company), (_product(one, release) for one in products)))


def _product(sample: SampleProduct, release: str) -> Node:
    article, product = as_records(sample, release, sample.similar_maker_numbers)
    item = item_object(article, product, Market(None, ()), [])
    # It would only repeat the product's texts.
    del item["ItemDetails"]
    item["Ordering"]["StandardOrderLeadTime"] = sample.delivery_days
    marks = {"RohsIndicator": "true", "CeMarking": True}
    return product_object(product, []) | {"Legislation": marks, "TradeItem": [item]}
