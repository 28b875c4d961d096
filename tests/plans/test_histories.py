"""Numbers and keys over several deliveries, with removal, refusal and Restore."""

import pytest

from datapool.plans.model import Items, Rows, Selection
from tests import catalogues as bmecat
from tests.parcels import overrule, packed, parameters, picture
from tests.planning import column, ids, keyed, plan
from tests.support import counts

REMOVING = Selection(removed_item="remove")
THREE = keyed(("k1", "A"), ("k2", "B"), ("k3", "C"))


def test_the_number_of_a_removed_article_is_free_at_once_and_restore_gives_it_back(acme, erp):
    erp.save(THREE, plan(key=["id"], selection=REMOVING), type="complete").publish(THREE)
    before = ids(acme)

    provision = erp.publish(keyed(("k2", "A"), ("k3", "B")))
    assert ids(acme) == {"A": before["B"], "B": before["C"]}
    assert counts(provision, "product") == {"unchanged": 2, "expired": 1}

    acme.approve(acme.restore(provision))
    assert ids(acme) == before


@pytest.mark.parametrize("removal", ["remove", "expire"])
def test_an_article_that_stays_keeps_its_number(acme, erp, removal):
    file = keyed(*((f"k{n}", f"N{n}") for n in range(40)))
    erp.save(file, plan(key=["id"], selection=Selection(removed_item=removal)), type="complete").publish(file)
    before = ids(acme)

    provision = erp.submit(keyed(("k1", "N0")))
    acme.approve(acme.answer(provision, "mass-removal", "keep" if removal == "remove" else "remove"))

    assert ids(acme) == before and len(acme.records(kind="article")) == 40


def test_restore_undoes_a_swap_unless_one_of_the_two_has_changed(acme, erp):
    erp.save(THREE, plan(key=["id"])).publish(THREE)
    before, swapped = ids(acme), keyed(("k1", "B"), ("k2", "A"))

    acme.approve(acme.restore(erp.publish(swapped)))
    assert ids(acme) == before

    swap = erp.publish(swapped)
    erp.publish("id,number,text\nk2,A,Other\n")
    assert counts(acme.restore(swap), "article") == {"refused": 2}


def test_a_row_without_what_existing_item_goes_by_is_refused_and_not_missing(acme, erp):
    file = f"number,text,gtin\nA,One,{bmecat.gtin(1)}\nB,Two,{bmecat.gtin(2)}\n"
    by_gtin = Selection(existing_item="gtin", removed_item="remove")
    erp.save(file, plan(column("gtin", "gtin"), selection=by_gtin), type="complete").publish(file)

    provision = erp.publish("number,text,gtin\nA,One,\nC,Three,\nD,Four,\n")

    assert (provision.summary.findings["unusable-key"], list(acme.articles())) == (3, ["A"])


def test_neither_a_key_nor_a_gtin_becomes_a_number(acme, erp):
    file = f"gtin,text\n{bmecat.gtin(1)},One\n"
    texts = plan(column("gtin", "gtin"), column("texts.short", "text"), makes="both")
    texts.selection = Selection(existing_item="gtin")
    by_gtin = erp.save(file, texts).publish(file)
    without_column = erp.save(THREE, plan(key=["id"])).publish("id,text\nk1,One\n")

    assert counts(by_gtin, "article") == counts(without_column, "article") == {"refused": 1}


def test_a_corrected_gtin_leaves_the_product_what_is_not_ticked(acme, erp):
    acme.publish(bmecat.catalogue(bmecat.article("A", bmecat.media("a.jpg"), gtin=bmecat.gtin(1))))
    [before] = acme.records(kind="product")
    file = f"number,text,gtin\nA,One,{bmecat.gtin(2)}\n"

    erp.save(file, plan(column("gtin", "gtin"))).publish(file)

    [after] = acme.records(kind="product")
    assert (after["id"], after["media"], after["gtin"]) == (before["id"], before["media"], bmecat.gtin(2))


def test_a_product_leaves_with_its_article_also_if_every_row_is_passed_over(acme, erp):
    erp.save(THREE, plan(key=["id"])).publish(THREE)
    erp.save(THREE, plan(key=["id"], rows=Rows(filter="True"), selection=REMOVING), type="complete")

    assert counts(erp.publish(keyed(("k1", "A"), ("k2", "B"))), "product") == {"expired": 1}


def test_a_shared_product_expires_with_its_last_article(acme, erp):
    rows = ["number,text,maker,part\nC,Three,M,Q\n", "A,One,M,P\n", "B,Two,M,P\n"]
    named = column("manufacturer", "maker"), column("manufacturer_number", "part")
    erp.save("".join(rows), plan(*named, selection=Selection(removed_item="expire")), type="complete")

    statuses = []
    for length in (3, 2, 1, 2):
        erp.publish("".join(rows[:length]))
        statuses.append(acme.products()["P"]["status_code"])

    assert statuses == ["126", "126", "130", "126"]


def test_an_archive_brings_pictures_and_parameters_to_a_custom_channel(acme, erp):
    file = "number,text,picture\nA,One,a.png\nB,Two,\n"
    erp.save(file, plan(Items("media", [column("source", "picture")]), selection=REMOVING))

    def stored_after(table, colour, **more):
        erp.publish(packed({"list.csv": table, "pictures/a.png": picture(colour), **more}))
        return [one["stored"] for product in acme.records(kind="product") for one in product.get("media", ())]

    red, blue = stored_after(file, "red"), stored_after(file, "blue")
    complete = {"parameters.xml": parameters(**overrule("Replace"))}

    assert red != blue == stored_after(file.replace("B,Two,\n", ""), "blue", **complete)
    assert list(acme.clean_set()) == ["B"]
