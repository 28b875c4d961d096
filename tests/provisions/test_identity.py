import pytest

from tests.catalogues import article, catalogue, delete, gtin, product_data, product_only, update
from tests.support import counts


def product_ids(supplier):
    return {number: one["product_id"] for number, one in supplier.articles().items()}


def test_numbers_are_compared_exactly(acme):
    provision = acme.publish(
        catalogue(article("007"), article("7"), article("a"), article("A"), article("7.0"))
    )

    assert counts(provision, "article") == {"new": 5}


def test_tidying_a_makers_name_changes_a_field_and_nothing_more(acme):
    acme.publish(catalogue(article("A", maker="Maker GmbH & Co".replace("&", "&amp;"))))

    provision = acme.publish(catalogue(article("A", maker="Maker")))

    assert provision.summary.products.changed_fields == {"manufacturer": 1}
    assert (counts(provision, "product"), counts(provision, "article")) == ({"changed": 1}, {"unchanged": 1})


def test_another_manufacturers_number_is_another_product(acme):
    acme.publish(catalogue(article("A", part="X")))

    acme.publish(update(article("A", part="Y")))

    products = acme.products()
    assert {number: one["status_code"] for number, one in products.items()} == {"X": "130", "Y": "126"}
    assert product_ids(acme) == {"A": products["Y"]["id"]}


def test_a_product_without_a_number_goes_by_its_article_until_the_gtin_changes(acme):
    acme.publish(catalogue(article("A", part=None, gtin=gtin(1)), article("B", part="-")))
    before = product_ids(acme)

    acme.publish(catalogue(article("A", part=None, gtin=gtin(2)), article("B", part="now known")))

    after = product_ids(acme)
    assert before["A"] != before["B"] == after["B"]
    assert after["A"] not in before.values()


def test_one_number_of_two_makers_or_of_none_is_not_one_product(acme):
    makers = {"A": "One", "B": "Two", "C": None, "D": None}
    acme.publish(catalogue(*(article(number, part="100", maker=maker) for number, maker in makers.items())))

    assert len(set(product_ids(acme).values())) == 4


def test_the_first_article_describes_a_shared_product_which_expires_with_the_last(acme):
    piece, box = article("piece", part="X", gtin=gtin(1)), article("box", part="X", gtin=gtin(2))

    provision = acme.publish(catalogue(piece, box))
    assert [(one.check, one.key) for one in acme.findings(provision)] == [("shared-product", "box")]
    assert acme.products()["X"]["gtin"] == gtin(1)

    acme.publish(catalogue(box, piece))
    assert acme.products()["X"]["gtin"] == gtin(2)

    acme.publish(update(delete("box")))
    assert acme.products()["X"]["status_code"] == "126"

    acme.publish(update(delete("piece")))
    assert [one["status_code"] for one in acme.records()] == ["130"]


def test_a_product_is_shared_across_batches_and_processes(acme, configure):
    configure(cores=2)
    records = [article(f"A{index}", part=f"X{index % 400}") for index in range(1600)]

    provision = acme.publish(catalogue(*records))

    assert (counts(provision, "product"), counts(provision, "article")) == ({"new": 400}, {"new": 1600})
    assert acme.products()["X7"]["texts"]["en"]["short"] == "Article A7"
    assert product_ids(acme)["A1207"] == acme.products()["X7"]["id"]


def test_a_product_delivered_ahead_of_its_article_is_found_by_it(acme):
    acme.publish(product_data(product_only("A", part=None)))
    (product,) = acme.records()

    acme.publish(update(article("A", part=None)))

    assert product_ids(acme) == {"A": product["id"]}


@pytest.mark.parametrize(
    "refused",
    [
        article("piece", text=None, part="X"),
        article("piece", part="X") + article("piece", text="Other", part="X"),
    ],
    ids=["no text", "twice"],
)
def test_a_shared_product_stays_as_it_is_while_its_first_article_is_refused(acme, refused):
    box = article("box", part="X", gtin=gtin(2))
    acme.publish(catalogue(article("piece", part="X", gtin=gtin(1)), box))
    before = acme.records()

    provision = acme.publish(catalogue(refused, box))

    assert (counts(provision, "product"), acme.records()) == ({"refused": 1}, before)


def test_a_new_article_shares_a_product_whose_makers_name_is_tidied_further_on(acme):
    acme.publish(catalogue(article("old", part="X", maker="Acme")))
    before = product_ids(acme)["old"]

    acme.publish(catalogue(*(article(number, part="X", maker="Acme Ltd") for number in ("new", "old"))))

    assert product_ids(acme) == {"old": before, "new": before}
