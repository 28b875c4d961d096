"""Which record a row is, and what becomes of those that a file lacks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from datapool.errors import PoolError
from datapool.plans.model import Rows, Selection
from tests import catalogues as bmecat
from tests.planning import Custom, column, ids, keyed, off, plan, price
from tests.support import Supplier, counts, empty

REMOVING = Selection(removed_item="remove")


def test_with_a_stable_key_renumbering_doubles_nothing(acme, erp):
    def file(prefix):
        return "id,number,text,gtin\n" + "".join(
            f"K{n},{prefix}{n},Item,{bmecat.gtin(n)}\n" for n in range(1200)
        )

    erp.save(file("4700-"), plan(column("gtin", "gtin"), key=["id"])).publish(file("4700-"))
    before = ids(acme)

    provision = erp.publish(file("LK-"))

    assert ids(acme) == {number.replace("4700-", "LK-"): one for number, one in before.items()}
    assert (counts(provision, "article"), counts(provision, "product")) == (
        {"changed": 1200},
        {"unchanged": 1200},
    )
    assert not provision.summary.questions and not provision.summary.findings


def test_numbers_can_be_swapped_but_not_taken(acme, erp):
    first = keyed(("k1", "A"), ("k2", "B"), ("k3", "C"))
    erp.save(first, plan(key=["id"])).publish(first)
    before = ids(acme)

    erp.publish(keyed(("k1", "B"), ("k2", "A")))
    assert ids(acme) == before | {"A": before["B"], "B": before["A"]}

    chain = erp.publish(keyed(("k1", "A"), ("k2", "C")))
    assert (chain.summary.findings["number-taken"], counts(chain, "article")) == (2, {"refused": 2})


def test_composite_keys_do_not_collide_and_a_shared_key_is_refused(acme, erp):
    file = "a,b,number,text\nx,yz,A,One\nxy,z,B,Two\nq,r,C,Three\nq,r,D,Four\n,,E,Five\n"

    provision = erp.save(file, plan(key=["a", "b"])).publish(file)

    assert list(acme.articles()) == ["A", "B"]
    assert provision.summary.findings["unusable-key"] == 3


@pytest.mark.parametrize(
    ("by", "value"), [("number", "A"), ("manufacturer_number", "P-A"), ("gtin", bmecat.gtin(1))]
)
def test_existing_item_finds_a_record_the_first_time_only(acme, erp, by, value):
    acme.publish(bmecat.catalogue(bmecat.article("A", gtin=bmecat.gtin(1))))
    file = f"id,sought,stock\nk1,{value},5\nk2,{bmecat.gtin(2)},6\n"
    amending = Selection(existing_item=by, new_item=False)
    erp.save(
        file,
        plan(
            column(by, "sought", only_on_insert=True),
            column("stock", "stock"),
            makes="both",
            key=["id"],
            selection=amending,
        ),
    )

    provision = erp.publish(file)
    erp.publish("id,sought,stock\nk1,other,7\n")

    assert {number: one["stock"] for number, one in acme.articles().items()} == {"A": "7"}
    assert erp.messages(provision, "passed-over")[0].endswith(": 1.")


def test_an_existing_item_that_fits_several_is_not_guessed(acme, erp):
    acme.publish(bmecat.catalogue(bmecat.article("A", part="P"), bmecat.article("B", part="P")))
    file = "part,stock\nP,5\n"
    by_part = Selection(existing_item="manufacturer_number")
    erp.save(
        file,
        plan(
            column("manufacturer_number", "part"), column("stock", "stock"), makes="both", selection=by_part
        ),
    )

    assert "it fits 2 records" in erp.messages(erp.publish(file), "unusable-key")[0]
    assert not any("stock" in one for one in acme.articles().values())


def test_nothing_is_removed_unless_the_file_is_complete_and_removed_item_is_on(acme, erp):
    both, one = keyed(("k1", "A"), ("k2", "B")), keyed(("k1", "A"))
    acme.publish(bmecat.catalogue(bmecat.article("OTHER")))
    erp.save(both, plan()).publish(both)

    assert erp.publish(one, "complete").summary.findings["not-removed"] == 1
    erp.save(both, plan(selection=REMOVING)).publish(one)
    assert set(acme.articles()) == {"A", "B", "OTHER"}

    provision = erp.publish(one, "complete")
    assert (set(acme.articles()), set(acme.clean_set())) == ({"A", "OTHER"}, {"B"})
    assert counts(provision, "product") == {"unchanged": 1, "expired": 1}


def test_an_expired_item_stays_in_master_and_returns(acme, erp):
    both = keyed(("k1", "A"), ("k2", "B"), ("k3", "C"))
    choice = Selection(removed_item_script='"expire" if number == "B" else "leave"')
    erp.save(both, plan(key=["id"], selection=choice), type="complete").publish(both)

    erp.publish(keyed(("k1", "A")))
    assert [one["status_code"] for one in acme.articles().values()] == ["126", "130", "126"]
    assert not erp.publish(keyed(("k1", "A"))).summary.changes

    erp.publish(both)
    assert {one["status_code"] for one in acme.records()} == {"126"}


def test_filtered_refused_and_conditioned_records_are_not_missing(acme, erp):
    file = keyed(*((f"k{n}", f"N{n}") for n in range(5)))
    erp.save(file, plan(key=["id"]), type="complete").publish(file)
    steered = Selection('id != "k1"', removed_item="remove")
    erp.save(file, plan(key=["id"], rows=Rows(filter='id == "k2"'), selection=steered), type="complete")

    provision = erp.publish("id,number,text\nk0,N0,Item k0\nk1,N1,New\nk2,N2,New\nk3,X3,\n")

    assert (set(acme.articles()), set(acme.clean_set())) == ({"N0", "N1", "N2", "N3"}, {"N4"})
    assert counts(provision, "article") == {"unchanged": 1, "refused": 1, "removed": 1}
    assert counts(provision, "product")["expired"] == 1


def test_a_missing_column_waits_as_a_question_and_blanks_nothing(acme, erp):
    file = "number,text,brand,price\nA,One,Aqua,10\n"
    erp.save(file, plan(column("brand", "brand"), price())).publish(file)

    provision = erp.submit("number,text,merk\nA,Uno,Terra\n")

    assert (provision.state, provision.summary.questions) == ("waiting", {"missing-column": 2})
    assert (provision.summary.missing_columns, provision.summary.new_columns) == (
        ["brand", "price"],
        ["merk"],
    )
    with pytest.raises(PoolError, match="new columns: merk"):
        acme.answer(provision, "missing-column", "map", mapping={"brand": "text"})
    acme.approve(acme.answer(provision, "missing-column", "map", mapping={"brand": "merk"}))
    assert (acme.products()[None]["brand"], acme.articles()["A"]["prices"][0]["amount"]) == ("Terra", "10")


@pytest.mark.parametrize("header", ["key,number,text", "id,code,text"])
def test_without_the_column_that_names_records_nothing_is_removed_or_doubled(acme, erp, header):
    file = keyed(("k1", "A"), ("k2", "B"))
    erp.save(file, plan(key=["id"], selection=REMOVING), type="complete").publish(file)
    before = acme.records()

    provision = erp.submit(file.replace("id,number,text", header))

    assert provision.state == "waiting"
    acme.approve(acme.as_delivered(provision))
    assert acme.records() == before


def test_a_new_channel_adopts_the_records_of_a_deleted_one(acme, erp, pool):
    file = keyed(("k1", "A"), ("k2", "B"))
    erp.save(file, plan(key=["id"])).publish(file)
    with pool.engine.begin() as connection:
        connection.execute(text("UPDATE channels SET deleted_at = now() WHERE name = 'erp'"))
    before = ids(acme)
    successor = Custom(acme, "next").save(
        file, plan(off("gtin"), key=["text"], selection=REMOVING), type="complete"
    )

    successor.publish(file)
    assert ids(acme) == before
    successor.publish(keyed(("k1", "A")))
    assert list(acme.clean_set()) == ["B"]


ROWS = st.lists(
    st.tuples(
        st.sampled_from("klmn"),
        st.sampled_from("ABCD"),
        st.sampled_from(["One", "Two", ""]),
        st.sampled_from(["10", "11", "", "x"]),
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=8)
@given(
    st.lists(ROWS, min_size=2, max_size=4),
    st.sampled_from([[], ["id"]]),
    st.sampled_from(["remove", "expire"]),
)
def test_skipping_changes_nothing_and_no_number_is_doubled(pool, configure, files, key, removal):
    def outcome(skip):
        empty(pool)
        configure(skip_unchanged=skip)
        acme = Supplier(pool, "acme")
        own = plan(price(), key=key, selection=Selection(removed_item=removal))
        erp = Custom(acme).save("id,number,text,price\nk,A,One,10\n", own, type="complete")
        reports = []
        for rows in [*files, files[-1]]:
            summary = erp.publish(
                "id,number,text,price\n" + "".join(",".join(row) + "\n" for row in rows)
            ).summary
            reports.append((summary.outcomes("article"), summary.outcomes("product"), summary.findings))
        articles = [
            (one["number"], one["status_code"], one["texts"], one["prices"])
            for one in acme.records(kind="article")
        ]
        assert len({one[0] for one in articles}) == len(articles)
        return reports, articles

    assert outcome(True) == outcome(False)


def test_a_key_that_lost_its_record_to_another_does_not_take_it_back(acme, erp):
    erp.save(keyed(("k1", "A")), plan(key=["id"])).publish(keyed(("k1", "A")))
    erp.publish(keyed(("k2", "A")))

    erp.publish(keyed(("k1", "B")))

    assert list(acme.articles()) == ["A", "B"]


def test_one_key_on_two_rows_without_a_number_refuses_both(erp):
    file = keyed(("k1", ""), ("k1", ""), ("k2", "A"))

    provision = erp.save(file, plan(key=["id"])).submit(file)

    assert counts(provision, "article") == {"new": 1, "refused": 2}


def test_a_plan_without_texts_renames_a_product_only_if_no_other_article_has_it(acme, erp):
    parts = {"A": "P", "B": "P", "C": "Q"}
    acme.publish(bmecat.catalogue(*(bmecat.article(number, part=part) for number, part in parts.items())))
    file = "number,part\nA,X\nC,Y\n"
    erp.save(file, plan(column("number", "number"), column("manufacturer_number", "part"), makes="both"))

    provision = erp.publish(file)

    assert (set(acme.products()), provision.summary.findings["missing-text"]) == ({"P", "Y"}, 1)
