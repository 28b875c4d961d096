from collections import Counter
from dataclasses import fields
from pathlib import Path

import pytest
from lxml import etree
from stdnum import ean

from datapool.samples import COMPANIES, products, revised, with_faults, write_catalogue

ETIM_XSD = Path(__file__).parents[3] / "shared/corpus/schemas/etim-5.0.1/bmecat_etim_501.xsd"
WHOLESALER = COMPANIES[-1]
every_company = pytest.mark.parametrize("company", COMPANIES, ids=lambda company: company.code)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "catalogue.xml"


def texts(element, name):
    return [found.text for found in element.iter(f"{{*}}{name}")]


def changed_fields(old, new):
    return tuple(field.name for field in fields(old) if getattr(old, field.name) != getattr(new, field.name))


@pytest.mark.skipif(not ETIM_XSD.exists(), reason="ETIM's XSD is not part of the project")
@every_company
def test_a_catalogue_is_valid_etim_bmecat(path, company):
    write_catalogue(path, company, revised(products(company, 300, seed=1), 0.1, seed=1))
    schema = etree.XMLSchema(file=ETIM_XSD)
    assert schema.validate(etree.parse(path)), schema.error_log


@every_company
def test_a_product_has_the_size_that_the_benchmark_states(path, company):
    write_catalogue(path, company, products(company, 200, seed=1))
    catalogue = etree.parse(path)
    assert 5000 <= path.stat().st_size / 200 <= 6000
    assert 26 <= len(texts(catalogue, "FEATURE")) / 200 <= 28
    assert len(texts(catalogue, "UDX.EDXF.MIME")) == 5 * 200
    assert len(texts(catalogue, "DESCRIPTION_LONG")) == 2 * 200


def test_a_product_depends_on_its_seed_and_index_alone():
    all_of_them = list(products(WHOLESALER, 50, seed=1))
    assert list(products(WHOLESALER, 10, seed=1, start=40)) == all_of_them[40:]
    assert list(products(WHOLESALER, 50, seed=2)) != all_of_them


def test_gs1_numbers_are_valid_distinct_and_for_restricted_circulation():
    numbers = [company.gln for company in COMPANIES]
    for company in COMPANIES:
        numbers += [gtin for one in products(company, 100, seed=1) for gtin in (one.gtin, one.box_gtin)]
    assert len(set(numbers)) == len(numbers)
    assert all(len(number) == 13 and number[0] == "2" and ean.is_valid(number) for number in numbers)


def test_references_point_at_products_of_the_same_family():
    by_number = {product.number: product for product in products(WHOLESALER, 100, seed=1)}
    pairs = [(one, by_number[number]) for one in by_number.values() for number in one.similar_numbers]
    assert pairs
    assert all(one.family is other.family for one, other in pairs)


def test_categories_put_each_product_in_a_leaf(path):
    write_catalogue(path, WHOLESALER, products(WHOLESALER, 40, seed=1), categories=True)
    catalogue = etree.parse(path)
    leaves = catalogue.iterfind(".//{*}CATALOG_STRUCTURE[@type='leaf']/{*}GROUP_ID")
    assert texts(catalogue, "PROD_ID") == texts(catalogue, "SUPPLIER_PID")
    assert set(texts(catalogue, "CATALOG_GROUP_ID")) == {leaf.text for leaf in leaves}


@pytest.mark.parametrize(("share", "each"), [(0, 0), (0.02, 4), (0.07, 14), (0.3, 60), (1, 200)])
def test_a_revision_changes_exactly_its_share(share, each):
    before = list(products(WHOLESALER, 600, seed=1))
    changes = Counter(map(changed_fields, before, revised(before, share, seed=2), strict=True))
    assert changes == Counter({(): 600 - 3 * each, ("price",): each, ("texts",): each, ("features",): each})


def test_faults_reach_the_file(path):
    write_catalogue(path, WHOLESALER, with_faults(products(WHOLESALER, 20, seed=1)))
    catalogue = etree.parse(path)
    records = catalogue.findall(".//{*}PRODUCT")
    assert sum(not ean.is_valid(gtin) for gtin in texts(catalogue, "INTERNATIONAL_PID")) == 3
    assert texts(catalogue, "PRICE_AMOUNT").count("on request") == 1
    assert sum(not texts(record, "DESCRIPTION_SHORT") for record in records) == 1
    assert len(set(texts(catalogue, "SUPPLIER_PID"))) == 20
    assert len({etree.tostring(record) for record in records}) == 20
    assert texts(catalogue, "FVALUE").count("n/a") == 1
