"""A plan over a reader whose products are records of their own."""

import pytest

from datapool.plans.model import Selection
from tests import pabs, xchanges
from tests.planning import Custom, fixed, plan, script
from tests.xchanges import item, product


def over(acme, *parts, condition=None):
    return Custom(acme, "default").save(None, plan(*parts, makes="both", selection=Selection(condition)))


@pytest.mark.parametrize("condition", ['manufacturer == "Aqua"', 'number == "A"', 'number != "B"'])
def test_a_condition_reads_an_article_with_its_product(acme, condition):
    file = xchanges.full(product("P", item("A"), maker="Aqua"), product("Q", item("B"), maker="Terra"))

    over(acme, condition=condition).publish(file)

    assert (list(acme.articles()), list(acme.products())) == (["A"], ["P"])
    assert acme.articles()["A"]["product_id"] == acme.products()["P"]["id"]


def test_an_article_is_read_again_when_its_product_changes(acme):
    channel = over(acme, script("discount_group", "texts.short + manufacturer"))
    channel.publish(xchanges.full(product("P", item("A", text="X"), maker="Aqua")))

    channel.publish(xchanges.full(product("P", item("A", text="X"), maker="AQUA")))

    assert acme.articles()["A"]["discount_group"] == "XAQUA"


def test_a_plan_lies_over_pab_too(acme):
    products = pabs.products(pabs.product("P"), pabs.product("Q"))
    file = pabs.archive(products, pabs.articles(pabs.article("A", "P"), pabs.article("B", "Q")))

    over(acme, fixed("brand", "Aqua"), condition='manufacturer_number == "P"').publish(file)

    assert (list(acme.articles()), [one["brand"] for one in acme.products().values()]) == (["A"], ["Aqua"])
