"""Several plans, or several sets of items, on one record."""

import pytest

from datapool.plans.model import Items, Rows, Selection
from tests import catalogues as bmecat
from tests.planning import column, plan, price
from tests.support import counts

FILE = "kind,id,number,text,picture,more,word\nH,k1,A,One,a.jpg,,red\nX,k1,,Eins,,b.pdf,rot\n"


def media(name, **options):
    return Items("media", [column("source", name)], **options)


def layers(*first, later, **options):
    return (
        plan(*first, key=["id"], rows=Rows(selection='kind == "H"'), **options),
        plan(*later, makes="both", key=["id"], rows=Rows(selection='kind == "X"'), name="Later"),
    )


def test_a_later_plan_neither_creates_nor_changes_what_an_earlier_one_passes_over(acme, erp):
    later = [column("texts.long", "text")]
    erp.save(FILE, *layers(later=later)).publish(FILE)
    erp.save(FILE, *layers(later=later, selection=Selection("False")))

    provision = erp.publish(FILE.replace("Eins", "Zwei") + "H,k2,B,Two,,,\nX,k2,,Zwei,,,\nX,k3,,Drei,,,\n")

    assert (provision.summary.changes, counts(provision, "article")) == (0, {"refused": 1})


@pytest.mark.parametrize(("missing", "steers"), [("more", False), ("more", True), ("picture", False)])
def test_a_list_that_several_plans_fill_stays_if_one_lacks_a_column(acme, erp, missing, steers):
    first = media("picture"), column("texts.keywords", "picture", accumulate=True)
    plans = layers(*first, later=[media("more"), column("texts.keywords", "more", accumulate=True)])
    plans[1].rows.filter = 'more == "no"' if steers else None
    erp.save(FILE, *plans).publish(FILE)

    assert not erp.publish(FILE.replace(missing, "other")).summary.changes


def test_what_is_written_on_insert_is_not_lost_to_another_set_of_its_list(acme, erp):
    words = (
        column("texts.keywords", "word", accumulate=True, only_on_insert=True),
        column("texts.keywords", "id", accumulate=True),
    )
    file = "id,number,text,picture,more,word\nk1,A,One,a.jpg,b.pdf,red\n"
    for parts in (words, (media("picture", only_on_insert=True), media("more"))):
        provision = erp.save(file, plan(*parts)).submit(file)

        assert provision.state == "failed" and "only on insert" in provision.reason


def test_a_parent_key_names_a_record_by_its_gtin_as_the_file_spells_it(acme, erp):
    gtin = bmecat.gtin(1)[1:]
    file = f"kind,gtin,number,text,price\nH,{gtin},A,One,\nP,{gtin},,,7\n"
    prices = price(rows=Rows(selection='kind == "P"'), parent_key=["gtin"])
    own = plan(column("gtin", "gtin"), prices, rows=Rows(selection='kind == "H"'))
    own.selection = Selection(existing_item="gtin")

    erp.save(file, own).publish(file)

    assert [one["amount"] for one in acme.articles()["A"]["prices"]] == ["7"]


def test_two_plans_that_read_one_row_differently_are_not_taken_for_equal_copies(erp):
    file = "a,b,number,text\nk1,k2,A,One\n"
    plans = plan(key=["a"]), plan(column("texts.short", "b"), key=["b"], name="Other")

    assert "conflicting-duplicates" in erp.save(file, *plans).submit(file).summary.questions


@pytest.mark.parametrize("first_load", [True, False])
def test_a_product_with_a_row_of_its_own_is_not_also_written_by_its_article(acme, erp, first_load):
    file = "kind,number,text,maker,part\nH,A,One,M,P\nX,,Uno,M,P\n"
    named = column("manufacturer", "maker"), column("manufacturer_number", "part")
    both = plan(*named, rows=Rows(selection='kind == "H"'))
    if not first_load:
        erp.save(file, both).publish(file)
    own = plan(*named, column("texts.long", "text"), makes="product", rows=Rows(selection='kind == "X"'))

    erp.save(file, both, own).publish(file.replace("One", "Two"))

    [product] = acme.records(kind="product")
    assert (product["texts"]["en"]["long"], product["id"]) == ("Uno", acme.articles()["A"]["product_id"])


def test_an_article_keeps_the_product_that_it_named_on_insert(acme, erp):
    file = "part,text,number,of\nP,One,A,P\nQ,Two,B,Q\n"
    products = plan(column("manufacturer_number", "part"), column("texts.short", "text"), makes="product")
    naming = column("number", "number"), column("manufacturer_number", "of", only_on_insert=True)
    erp.save(file, products, plan(*naming, column("texts.short", "text"), makes="article")).publish(file)

    assert not erp.publish(file.replace("A,P", "A,Q")).summary.changes
