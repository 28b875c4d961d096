"""No two live products have one number, a new product is whole, and a lost key doubles nothing."""

import pytest
from sqlalchemy import text

from datapool.plans.model import Items, Selection
from tests import catalogues as bmecat
from tests.planning import Custom, column, ids, plan, price
from tests.support import counts


def products(*rows):
    return "id,maker,part,text\n" + "".join(f"{row},Item\n" for row in rows)


def product_plan(*more, **options):
    naming = column("manufacturer", "maker"), column("manufacturer_number", "part")
    return plan(*naming, column("texts.short", "text"), *more, makes="product", **options)


def named(acme):
    return [(one["manufacturer"], one["number"], one["status_code"]) for one in acme.records(kind="product")]


def test_a_products_number_can_be_swapped_but_not_taken_from_its_maker(acme, erp):
    first = products("k1,Aqua,P", "k2,Aqua,Q", "k3,Terra,R")
    erp.save(first, product_plan(key=["id"], selection=Selection(removed_item="expire"))).publish(first)

    taking = erp.publish(products("k1,Aqua,Q"))
    assert counts(taking, "product") == {"refused": 1}
    assert [one.key for one in acme.findings(taking) if one.check == "number-taken"] == ["Q"]

    erp.publish(products("k1,Aqua,Q", "k2,Aqua,P"))
    erp.publish(products("k2,Aqua,R"))
    assert named(acme) == [("Aqua", "Q", "126"), ("Aqua", "R", "126"), ("Terra", "R", "126")]

    erp.publish(products("k2,Aqua,Q", "k3,Terra,R"), "complete")
    assert named(acme) == [("Aqua", "Q", "130"), ("Aqua", "Q", "126"), ("Terra", "R", "126")]


def test_a_plan_without_texts_does_not_rename_a_product_to_another(acme, erp):
    acme.publish(bmecat.catalogue(bmecat.article("A", part="P"), bmecat.article("B", part="Q")))
    file = "number,maker,part\nA,Maker,Q\n"
    naming = column("manufacturer", "maker"), column("manufacturer_number", "part")

    erp.save(file, plan(column("number", "number"), *naming, makes="both")).publish(file)

    assert named(acme) == [("Maker", "P", "126"), ("Maker", "Q", "126")]
    assert len({one["product_id"] for one in acme.articles().values()}) == 1


def test_a_known_articles_new_product_gets_what_is_only_on_insert(acme, erp):
    def file(part, brand, stock):
        row = f"A,Pipe,Aqua,{part},{brand},{stock},https://example.com/{brand}.jpg"
        return f"number,text,maker,part,brand,stock,picture\n{row}\n"

    once = [column(name, name, only_on_insert=True) for name in ("brand", "stock")]
    pictures = Items("media", [column("source", "picture")], only_on_insert=True)
    naming = column("manufacturer", "maker", only_on_insert=True), column("manufacturer_number", "part")
    erp.save(file("P", "Old", 1), plan(*naming, *once, pictures)).publish(file("P", "Old", 1))

    erp.publish(file("Q", "New", 2))

    product = acme.products()["Q"]
    assert (product.get("manufacturer"), product.get("brand")) == ("Aqua", "New")
    assert [one["source"] for one in product["media"]] == ["https://example.com/New.jpg"]
    assert (acme.products()["P"]["brand"], acme.articles()["A"]["stock"]) == ("Old", "1")
    assert not erp.publish(file("Q", "Newer", 3)).summary.changes


def with_gtins(prefix, amount=10):
    rows = (f"{prefix}{n},{prefix}{n},Item,{bmecat.gtin(n)},{amount}\n" for n in (1, 2))
    return "id,number,text,gtin,price\n" + "".join(rows)


@pytest.mark.parametrize(("deleted", "choice"), [(False, "renumber"), (True, "renumber"), (True, "separate")])
def test_records_that_lost_their_key_and_are_renumbered_are_asked_about(acme, erp, pool, deleted, choice):
    own = plan(column("gtin", "gtin"), price(only_on_insert=True), key=["id"])
    erp.save(with_gtins("A"), own).publish(with_gtins("A"))
    before = ids(acme)
    with pool.engine.begin() as connection:
        connection.execute(text("DELETE FROM channel_mappings"))
        if deleted:
            connection.execute(text("UPDATE channels SET deleted_at = now() WHERE name = 'erp'"))
    channel = Custom(acme, "next").save(with_gtins("A"), own) if deleted else erp

    provision = channel.submit(with_gtins("B", 11))

    assert provision.summary.questions == {"renumbering": 2}
    answered = acme.approve(acme.answer(provision, "renumbering", choice))
    assert answered.summary.findings.get("shared-gtin") == (2 if choice == "separate" else None)
    if choice == "separate":
        assert list(ids(acme)) == ["A1", "A2", "B1", "B2"]
    else:
        assert (ids(acme), len(acme.records())) == ({"B1": before["A1"], "B2": before["A2"]}, 4)
        assert acme.articles()["B1"]["prices"][0]["amount"] == "10"
        assert not channel.publish(with_gtins("B", 11)).summary.changes


def test_a_record_that_has_its_key_or_another_owner_is_not_taken_for_renumbered(acme, erp):
    acme.publish(bmecat.catalogue(bmecat.article("X", gtin=bmecat.gtin(2))))
    first = f"id,number,text,gtin,price\nk,A,Item,{bmecat.gtin(1)},10\n"
    erp.save(first, plan(column("gtin", "gtin"), key=["id"])).publish(first)

    provision = erp.submit(with_gtins("B"))

    assert (provision.state, counts(provision, "article")) == ("staged", {"new": 2})


def test_a_product_that_lost_its_key_is_found_by_its_gtin_too(acme, erp, pool):
    file = f"id,maker,part,text,gtin\nk1,Aqua,P,Item,{bmecat.gtin(1)}\n"
    erp.save(file, product_plan(column("gtin", "gtin"), key=["id"])).publish(file)
    before = acme.products()["P"]["id"]
    with pool.engine.begin() as connection:
        connection.execute(text("DELETE FROM channel_mappings"))

    acme.approve(acme.answer(erp.submit(file.replace(",P,", ",Q,")), "renumbering", "renumber"))

    assert {number: one["id"] for number, one in acme.products().items()} == {"Q": before}
