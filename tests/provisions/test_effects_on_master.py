"""What a provision does to MASTER: a test for each row of the table in docs/provisions.md."""

from datetime import timedelta

import pytest

from tests.catalogues import (
    article,
    catalogue,
    delete,
    element,
    features,
    gln,
    group_map,
    group_tree,
    gtin,
    media,
    new_prices,
    price,
    price_update,
    product_data,
    product_only,
    update,
)
from tests.support import Supplier, counts

either_type = pytest.mark.parametrize("type", ["complete", "mutation"])
RELATION = element("PRODUCT_REFERENCE", element("PROD_ID_TO", "A"), type="accessories")


def amounts(record):
    return [(one["type"], one["amount"]) for one in record["prices"]]


def etim(product):
    return {one["code"]: one.get("values") for one in product["classifications"]["ETIM"]["features"]}


@either_type
def test_a_delivered_record_is_added_or_has_its_covered_parts_replaced(acme, type):
    acme.publish(catalogue(article("A", media("a.jpg"), gtin=gtin(1))))
    before = acme.articles()["A"]

    provision = acme.publish(catalogue(article("A", text="Better"), article("B")), type)

    after = acme.articles()["A"]
    assert counts(provision, "article") == counts(provision, "product") == {"new": 1, "changed": 1}
    assert (after["id"], after["texts"], after["gtin"]) == (before["id"], {"en": {"short": "Better"}}, None)
    assert "media" not in acme.products()["P-A"]


def test_a_price_update_covers_prices_and_takes_unit_and_quantity_from_master(acme):
    acme.publish(catalogue(article("A", unit="MTR", per="100", prices=price("10") + price("12", "nrp"))))

    provision = acme.publish(price_update(new_prices("A", price("11"))))

    stored = acme.articles()["A"]
    assert provision.summary.articles.changed_fields == {"prices": 1}
    assert [(one["amount"], one["quantity"], one["unit"]) for one in stored["prices"]] == [
        ("11", "100", "MTR")
    ]
    assert stored["texts"] == {"en": {"short": "Article A"}}


@pytest.mark.parametrize(("type", "languages"), [("mutation", {"en", "nl"}), ("complete", {"nl"})])
def test_a_mutation_covers_its_own_languages_only(acme, type, languages):
    acme.publish(catalogue(article("A", text={"eng": "Pipe", "dut": "Pijp"}), languages=["eng", "dut"]))

    acme.publish(catalogue(article("A", text="Buis"), languages=["nld"]), type)

    for record in (acme.articles()["A"], acme.products()["P-A"]):
        assert (set(record["texts"]), record["texts"]["nl"]) == (languages, {"short": "Buis"})


def test_a_complete_provision_moves_a_missing_article_to_the_clean_set_and_expires_its_product(acme):
    acme.publish(catalogue(article("A"), article("B", features({"EF1": "1"}), media("b.jpg"), RELATION)))
    last_article, last_product = acme.articles()["B"], acme.products()["P-B"]

    provision = acme.publish(catalogue(article("A")))

    assert counts(provision, "article") == {"unchanged": 1, "removed": 1}
    assert counts(provision, "product") == {"unchanged": 1, "expired": 1}
    assert list(acme.articles()) == ["A"]
    undated = {"modified_at": None}
    assert acme.clean_set()["B"] | undated == last_article | undated
    assert acme.products()["P-B"] | undated == last_product | undated | {"status_code": "130"}


def test_a_mutation_leaves_missing_records_alone(acme):
    acme.publish(catalogue(article("A"), article("B")))
    before = acme.records()

    provision = acme.publish(update(article("A")))

    assert (provision.type, acme.records()) == ("mutation", before)


def test_a_complete_provision_leaves_other_suppliers_alone(acme, rival):
    rival.publish(catalogue(article("A"), article("B")))
    before = rival.records()

    provision = acme.publish(catalogue(article("A", text="Mine")))

    assert (counts(provision, "article"), rival.records()) == ({"new": 1}, before)


@either_type
def test_a_file_without_articles_leaves_the_articles_untouched(acme, type):
    acme.publish(catalogue(article("A"), article("B")))
    before = acme.articles()

    acme.publish(product_data(product_only("A", text="Described")), type)

    assert acme.articles() == before
    assert acme.products()["P-A"]["texts"] == {"en": {"short": "Described"}}
    assert acme.products()["P-B"]["status_code"] == ("130" if type == "complete" else "126")


@either_type
def test_a_file_without_products_leaves_the_products_untouched(acme, type):
    acme.publish(catalogue(article("A"), article("B")))
    before = acme.products()

    acme.publish(price_update(new_prices("A", price("11"))), type)

    assert acme.products() == before
    assert list(acme.articles()) == (["A"] if type == "complete" else ["A", "B"])


@either_type
def test_etim_features_are_added_or_amended_within_a_class(acme, type):
    acme.publish(catalogue(article("A", features({"EF1": "1", "EF2": "2", "EF3": "3"}))))

    acme.publish(catalogue(article("A", features({"EF2": "20", "EF3": "-", "EF4": "false"}))), type)

    assert etim(acme.products()["P-A"]) == {"EF1": ["1"], "EF2": ["20"], "EF3": None, "EF4": ["false"]}


@either_type
@pytest.mark.parametrize("other", [{"code": "EC000002"}, {"system": "ETIM-9.0"}])
def test_a_new_etim_class_or_release_replaces_the_features(acme, type, other):
    acme.publish(catalogue(article("A", features({"EF1": "1"}))))

    acme.publish(catalogue(article("A", features({"EF2": "2"}, **other))), type)

    assert etim(acme.products()["P-A"]) == {"EF2": ["2"]}


def test_features_of_other_systems_are_replaced(acme):
    acme.publish(catalogue(article("A", features({"Colour": "red"}, system="own"))))

    acme.publish(catalogue(article("A", features({"Size": "L"}, system="own"))))

    assert acme.products()["P-A"]["classifications"]["own"]["features"] == [{"name": "Size", "values": ["L"]}]


@either_type
def test_the_current_price_stays_until_future_prices_start(acme, pool, type):
    start = pool.settings.today() + timedelta(days=30)
    acme.publish(
        catalogue(article("A", prices=price("9", end="2020-01-01") + price("10", start="2020-01-02")))
    )
    announced = catalogue(article("A", prices=price("12", start=start)))

    acme.publish(announced, type)

    periods = [(one["amount"], one["valid_from"], one["valid_to"]) for one in acme.articles()["A"]["prices"]]
    assert periods == [("10", "2020-01-02", str(start - timedelta(days=1))), ("12", str(start), None)]
    again = acme.publish(announced, type)
    assert (counts(again, "article"), again.summary.skipped) == ({"unchanged": 1}, 0)


@either_type
def test_a_later_announcement_withdraws_an_earlier_one_and_leaves_no_gap(acme, pool, type):
    soon, later = (pool.settings.today() + timedelta(days) for days in (30, 90))
    acme.publish(catalogue(article("A")))
    acme.publish(catalogue(article("A", prices=price("14", start=soon))), type)

    acme.publish(catalogue(article("A", prices=price("11", start=later))), type)

    periods = [(one["amount"], one["valid_to"]) for one in acme.articles()["A"]["prices"]]
    assert periods == [("10", str(later - timedelta(1))), ("11", None)]


def test_a_price_type_that_starts_in_the_future_is_bridged_beside_one_that_does_not(acme, pool):
    acme.publish(catalogue(article("A", prices=price("10") + price("12", "nrp"))))

    announced = price("11", start=pool.settings.today() + timedelta(30))
    acme.publish(catalogue(article("A", prices=announced + price("13", "nrp"))))

    assert amounts(acme.articles()["A"]) == [("net_list", "10"), ("net_list", "11"), ("nrp", "13")]


def test_a_dropped_media_address_loses_no_media_and_holds_up_no_others(acme):
    acme.publish(catalogue(article("A", media("a.jpg"))))

    acme.publish(catalogue(article("A", media("C:/pictures/a.jpg", "b.jpg"))))

    assert [one["source"] for one in acme.products()["P-A"]["media"]] == ["b.jpg", "a.jpg"]


@either_type
def test_an_explicit_delete_removes_the_article_and_expires_its_product(acme, type):
    acme.publish(catalogue(article("A"), article("B")))

    provision = acme.publish(update(article("A"), delete("B"), delete("C")), type)

    assert (list(acme.articles()), list(acme.clean_set())) == (["A"], ["B"])
    assert acme.products()["P-B"]["status_code"] == "130"
    assert provision.summary.findings == {"nothing-to-delete": 1}


@either_type
def test_a_refused_record_stays_as_it_is_and_so_does_its_product(acme, type):
    acme.publish(catalogue(article("A"), article("B")))
    before = acme.records()

    provision = acme.publish(catalogue(article("A"), article("B", text=None, prices=price("99"))), type)

    assert counts(provision, "article") == counts(provision, "product") == {"unchanged": 1, "refused": 1}
    assert acme.records() == before


@either_type
def test_a_dropped_value_stays_as_in_master(acme, type):
    weight = "<PRODUCT_LOGISTIC_DETAILS><PRODUCT_DIMENSIONS><WEIGHT>{}</WEIGHT><LENGTH>{}</LENGTH></PRODUCT_DIMENSIONS></PRODUCT_LOGISTIC_DETAILS>"  # noqa: E501
    acme.publish(
        catalogue(article("A", weight.format(1, 1), gtin=gtin(1), prices=price("10") + price("12", "nrp")))
    )

    spoilt = article(
        "A",
        weight.format("heavy", 2),
        text="New",
        gtin="4006381333932",
        prices=price("ten") + price("13", "nrp"),
    )
    acme.publish(catalogue(spoilt), type)

    stored = acme.articles()["A"]
    assert stored["gtin"] == acme.products()["P-A"]["gtin"] == gtin(1)
    assert amounts(stored) == [("net_list", "10"), ("nrp", "13")]
    assert (stored["dimensions"], stored["texts"]) == (
        {"weight": "1", "length": "2"},
        {"en": {"short": "New"}},
    )


def test_an_unreadable_price_quantity_keeps_every_price(acme):
    acme.publish(catalogue(article("A", per="100")))

    acme.publish(catalogue(article("A", per="C", prices=price("0.1")), article("B", per="C")))

    assert [(one["amount"], one["quantity"]) for one in acme.articles()["A"]["prices"]] == [("10", "100")]
    assert acme.articles()["B"]["prices"] == []


@either_type
def test_a_removed_record_returns_under_its_old_id_as_regular(acme, type):
    both = catalogue(article("A"), article("B", gtin=gtin(2)))
    acme.publish(both)
    before = [(one["id"], one["status_code"]) for one in acme.records()]
    acme.publish(update(delete("B")))

    acme.publish(both, type)

    assert [(one["id"], one["status_code"]) for one in acme.records()] == before
    assert acme.clean_set() == {}


def test_a_returning_record_takes_the_status_that_the_file_gives(acme):
    acme.publish(catalogue(article("A")))
    acme.publish(update(delete("A")))

    acme.publish(update(article("A", details=element("PRODUCT_STATUS", "", type="old_product"))))

    assert [one["status_code"] for one in acme.records()] == ["94E", "94E"]


@either_type
def test_a_removed_number_with_another_gtin_is_a_new_record(acme, type):
    acme.publish(catalogue(article("A", gtin=gtin(1))))
    old_ids = {one["id"] for one in acme.records()}
    acme.publish(update(delete("A")))

    provision = acme.publish(catalogue(article("A", gtin=gtin(2))), type)

    assert counts(provision, "article") == counts(provision, "product") == {"new": 1}
    assert old_ids.isdisjoint(one["id"] for one in acme.records(hide_expired=True))
    assert acme.clean_set()["A"]["gtin"] == gtin(1)


def test_a_price_update_for_an_unknown_or_removed_article_is_refused(acme):
    acme.publish(catalogue(article("A")))
    acme.publish(update(delete("A")))

    provision = acme.publish(price_update(new_prices("A", price("1")), new_prices("Z", price("1"))))

    assert (counts(provision, "article"), acme.articles()) == ({"refused": 2}, {})
    assert [(one.check, one.key) for one in acme.findings(provision)] == [
        ("unknown-article", "A"),
        ("unknown-article", "Z"),
    ]


@either_type
@pytest.mark.parametrize(
    "content",
    [
        "",
        catalogue(),
        catalogue(article("A"), article("B"))[:-60],
        catalogue(article("A"), article("B", text="a & b")),
    ],
    ids=["empty", "no records", "cut off", "broken record"],
)
def test_a_broken_cut_off_or_empty_file_fails_and_changes_nothing(acme, type, content):
    acme.publish(catalogue(article("Z")))
    before = acme.records()

    provision = acme.submit(content, type)

    assert (provision.state, provision.summary.findings) == ("failed", {"unreadable-file": 1})
    assert acme.records() == before
    assert acme.submit(catalogue(article("Z"))).state == "staged"


@either_type
@pytest.mark.parametrize(
    ("own", "named", "state", "findings"),
    [
        ([], gln(9), "failed", {"wrong-supplier": 1}),
        ([gln(1)], gln(9), "failed", {"wrong-supplier": 1}),
        ([gln(1)], gln(2), "failed", {"wrong-supplier": 1}),
        ([gln(1), gln(2)], gln(2), "staged", {}),
        ([], gln(2), "staged", {}),
        ([gln(1)], None, "staged", {}),
        ([gln(1)], "1", "staged", {"gln-check-digit": 1}),
    ],
)
def test_a_header_that_names_another_supplier_fails(pool, type, own, named, state, findings):
    Supplier(pool, "other", [gln(9)])

    provision = Supplier(pool, "acme", own).submit(catalogue(article("A"), gln=named), type)

    assert (provision.state, provision.summary.findings) == (state, findings)


def test_group_maps_in_an_update_add_and_remove_categories(acme):
    tree = group_tree({"1": "Pipes", "2": "Valves"})
    acme.publish(catalogue(tree, article("A"), article("B"), group_map("A", "1"), group_map("B", "2")))

    acme.publish(
        update(
            article("A", text="New"), group_map("A", "1"), group_map("B", "2", "delete"), group_map("B", "3")
        )
    )

    assert acme.products()["P-A"]["categories"] == {"1": ["Pipes"]}
    assert acme.products()["P-B"]["categories"] == {"3": []}
