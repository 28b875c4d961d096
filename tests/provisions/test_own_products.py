"""Formats in which products are records of their own."""

import json
from typing import NamedTuple

from hypothesis import strategies as st

from datapool import samples
from tests import catalogues, pabs
from tests.catalogues import gtin
from tests.provisions.test_shortcut import assert_short_cut_changes_nothing
from tests.support import CONSUMER, counts
from tests.xchanges import change, full, item, product


def found(supplier, provision):
    return sorted((one.check, one.key) for one in supplier.findings(provision))


def ids(supplier):
    return {(one["kind"], one["number"]): (one["id"], one.get("product_id")) for one in supplier.records()}


def statuses(supplier):
    return {number: one["status_code"] for number, one in supplier.products().items()}


def test_a_product_and_an_article_may_have_one_number_and_articles_share_without_a_finding(acme):
    provision = acme.publish(full(product("1", item("1"), item("2")), product("3")))

    assert (counts(provision, "product"), counts(provision, "article")) == ({"new": 2}, {"new": 2})
    assert {one["product_id"] for one in acme.articles().values()} == {acme.products()["1"]["id"]}
    assert found(acme, provision) == []


def test_a_product_outlives_its_articles_and_expires_when_it_is_missing(acme):
    acme.publish(full(product("X", item("A")), product("Y", item("B")), product("Z", item("C"))))

    acme.publish(full(product("X"), product("Z", item("C"))))
    assert (statuses(acme), list(acme.articles())) == ({"X": "126", "Y": "130", "Z": "126"}, ["C"])

    acme.publish(change(product("Z", item("C", status="OBSOLETE"))))
    assert (statuses(acme)["Z"], acme.articles()) == ("126", {})


def test_a_file_without_items_leaves_the_articles_alone(acme):
    acme.publish(full(product("X", item("A")), product("Y", item("B"))))

    provision = acme.publish(full(product("X")))

    assert (counts(provision, "article"), statuses(acme)) == ({}, {"X": "126", "Y": "130"})


def test_tidying_a_makers_name_keeps_pool_ids(acme):
    acme.publish(full(product("X", item("A"), maker="MKR"), product("Y", maker="MKR", gtin=gtin(1))))
    before = ids(acme)

    provision = acme.submit(full(product("X", item("A")), product("Y", gtin=gtin(1))))

    assert (provision.state, provision.summary.products.changed_fields) == ("staged", {"manufacturer": 2})
    acme.approve(provision)
    assert ids(acme) == before


def test_an_article_that_moves_to_another_makers_namesake_leaves_its_product_alone(acme):
    acme.publish(full(product("X", item("A"), maker="One")))
    old = acme.products()["X"]["id"]

    acme.publish(full(product("X", item("A"), maker="Two"), product("X", maker="One")))

    makers = {one["id"]: one["manufacturer"] for one in acme.records(kind="product")}
    assert (makers[old], makers[acme.articles()["A"]["product_id"]]) == ("One", "Two")


def test_a_refused_product_stays_and_keeps_its_articles(acme):
    acme.publish(full(product("X", item("A"))))
    before = ids(acme)

    provision = acme.publish(
        full(
            product("X", item("A", "11"), ProductDetails="none"), product("Y", item("B"), ProductDetails="?")
        )
    )

    assert counts(provision, "product") == {"refused": 2}
    assert counts(provision, "article") == {"changed": 1, "new": 1}
    assert before.items() < ids(acme).items() and statuses(acme) == {"X": "126"}
    assert ("article-without-product", "B") in found(acme, provision)


def test_renumbering_is_asked_for_both_kinds_under_plain_numbers(acme):
    acme.publish(full(product("X", item("A", gtin=gtin(2)), gtin=gtin(1))))
    before = sorted(ids(acme).values(), key=str)

    provision = acme.submit(full(product("Y", item("B", gtin=gtin(2)), gtin=gtin(1))))

    assert provision.summary.questions == {"renumbering": 2}
    apart = acme.answer(provision, "renumbering", "renumber", exceptions={"Y": "separate"})
    assert (counts(apart, "product"), counts(apart, "article")) == ({"new": 1, "expired": 1}, {"changed": 1})
    acme.approve(acme.answer(provision, "renumbering", "renumber"))
    assert (sorted(ids(acme).values(), key=str), list(acme.products())) == (before, ["Y"])


def test_a_mass_removal_of_products_is_asked(acme):
    acme.publish(full(*map(product, "WXYZ")))

    provision = acme.submit(full(product("W")))

    assert provision.summary.questions == {"mass-removal": 3}
    acme.approve(acme.answer(provision, "mass-removal", "remove", exceptions={"X": "keep"}))
    assert statuses(acme) == {"W": "126", "X": "126", "Y": "130", "Z": "130"}


def test_the_last_copy_of_a_product_also_serves_the_first_ones_articles(acme):
    provision = acme.submit(full(product("X", item("A"), text="one"), product("X", item("B"), text="two")))

    acme.approve(acme.answer(provision, "conflicting-duplicates", "last"))

    [kept] = acme.products().values()
    assert kept["texts"]["en"]["short"] == "two"
    assert [one["product_id"] for one in acme.articles().values()] == [kept["id"]] * 2


def test_relations_name_products_in_the_file_or_in_master(acme):
    def related(*numbers):
        listed = [{"RelatedManufacturerProductNumber": number} for number in numbers]
        return [{"RelationType": "ACCESSORY", "RelatedProducts": listed}]

    acme.publish(full(product("X", item("A"))))

    provision = acme.submit(change(product("Y", ProductRelations=related("X", "Z", "A")), product("Z")))

    assert [(one.check, one.key, one.value) for one in acme.findings(provision)] == [
        ("unknown-relation", "Y", "A")
    ]


def test_restoring_a_price_does_not_revive_a_product_that_was_expired(acme):
    acme.publish(pabs.archive(pabs.products(pabs.product("X")), pabs.articles(pabs.article("A", "X"))))
    dearer = acme.publish(pabs.archive(pabs.articles(pabs.article("A", "X", price="11"))))
    acme.publish(pabs.archive(pabs.products(pabs.product("X", code="2"), code="4")))

    acme.approve(acme.restore(dearer))

    assert (acme.articles()["A"]["prices"][0]["amount"], statuses(acme)) == ("10", {"X": "130"})


def test_bmecat_and_xchange_give_the_same_records_wherever_both_can_say_it(acme, rival, tmp_path):
    company = samples.COMPANIES[-1]
    made = list(samples.products(company, 120, seed=3))
    samples.write_catalogue(bmecat := tmp_path / "bmecat", company, made)
    samples.write_xchange(xchange := tmp_path / "xchange", company, made)
    article_numbers = {one.maker_number: one.number for one in made}

    def shared(supplier):
        """Without scale prices and media codes, and with relations by the article's number."""
        records, products = supplier.records(), {one["id"]: one for one in supplier.records(kind="product")}
        for one in records:
            for name in ("id", "supplier", "modified_at", "extra"):
                one.pop(name, None)
            if one["kind"] == "article":
                one["product_id"] = products[one["product_id"]]["number"]
                one["prices"] = [price for price in one["prices"] if price["from_quantity"] == "1"]
            else:
                one["media"] = [media["source"] for media in one["media"]]
            for relation in one.get("relations", ()):
                relation["number"] = article_numbers.get(relation["number"], relation["number"])
        return sorted(records, key=lambda one: one["number"])

    acme.publish(bmecat.read_bytes())
    rival.publish(xchange.read_bytes())
    expected, before = shared(acme), ids(acme)
    assert len(expected) == 240 and shared(rival) == expected
    assert "net_customer" not in json.dumps(rival.records(CONSUMER))

    for path in (xchange, bmecat):
        provision = acme.submit(path.read_bytes())
        assert (provision.state, provision.summary.questions) == ("staged", {})
        assert provision.summary.products.changed_fields.keys() <= {"media", "relations", "extra"}
        assert provision.summary.articles.changed_fields.keys() <= {"prices", "extra"}
        acme.approve(provision)
        assert (shared(acme), ids(acme)) == (expected, before)


# Few numbers, makers and GTINs, so that they keep colliding. A product without a text may be refused.
gtins = st.sampled_from([None, None, gtin(1), gtin(2)])
parts = st.tuples(
    st.sampled_from("XYZ"), st.sampled_from([1, 1, 1, 2]), gtins, st.sampled_from(["one"] * 4 + ["two", None])
)
sold = st.tuples(st.sampled_from("ABCX"), st.sampled_from("XYZ"), st.sampled_from(["10", "10", "11"]), gtins)


class Rendered(NamedTuple):
    content: str | bytes

    def xml(self):
        return self.content


def render(shape, mutation, products, articles, deleted):
    def xchange():
        return (change if mutation else full)(
            *(
                product(
                    number,
                    *(
                        item(one, price, own, "OBSOLETE" if one == deleted else None, text)
                        for one, of, price, own in articles
                        if of == number
                    ),
                    maker=f"Maker {maker}",
                    gtin=code,
                    text=text,
                )
                for number, maker, code, text in products
            )
        )

    def line_code(number):
        return "2" if number == deleted else "1"

    header = "4" if mutation else "5"
    described = [
        pabs.product(n, line_code(n), text, code, catalogues.gln(6 + m)) for n, m, code, text in products
    ]
    priced = [pabs.article(n, of, line_code(n), price, None, own, own) for n, of, price, own in articles]
    alone = [pabs.article(n, of, line_code(n), price, "one", own, own) for n, of, price, own in articles]
    joined = [catalogues.article(n, part=of, gtin=own, maker="Maker 1") for n, of, _, own in articles]
    contents = {
        "xchange": xchange(),
        "pab": pabs.archive(pabs.products(*described, code=header), pabs.articles(*priced, code=header)),
        "products": pabs.archive(pabs.products(*described, code=header)),
        "articles": pabs.archive(pabs.articles(*alone, code=header)),
        "bmecat": catalogues.catalogue(*joined),
    }
    return Rendered(contents[shape])


@st.composite
def histories(draw):
    """Mostly resent records, since only those can be skipped."""

    def resent(usual, other):
        kept = [one for one in usual if draw(st.integers(0, 5)) < 5]
        return draw(st.permutations(kept + draw(st.lists(other, max_size=1)))) or usual

    products = draw(st.lists(parts, min_size=2, max_size=3, unique_by=lambda one: one[:2]))
    articles = draw(st.lists(sold, min_size=2, max_size=4, unique_by=lambda one: one[0]))
    usual = draw(st.sampled_from([["xchange"], ["pab"], ["products", "articles"]]))
    history = []
    for _ in range(draw(st.integers(4, 6))):
        file = render(
            draw(st.sampled_from(usual * 8 + ["xchange", "pab", "products", "articles", "bmecat"])),
            draw(st.sampled_from([False, False, False, True])),
            resent(products, parts),
            resent(articles, sold),
            draw(st.sampled_from([None] * 4 + ["A", "X"])),
        )
        decision = draw(st.sampled_from(["publish"] * 4 + ["harmless"] * 2 + ["restore"]))
        history.append((file, lambda content: content, None, decision))
    return history


def test_reports_and_master_are_equal_with_the_short_cut_on_and_off(pool, configure):
    assert_short_cut_changes_nothing(pool, configure, histories())
