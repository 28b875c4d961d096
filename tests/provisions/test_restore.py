import pytest

from datapool.errors import Conflict
from tests.catalogues import article, catalogue, delete, features, gtin, price, update
from tests.support import counts


def live(supplier):
    return [one | {"modified_at": None} for one in supplier.records(hide_expired=True)]


def test_restore_stages_the_reverse_for_the_usual_review(acme):
    acme.publish(
        catalogue(
            article("A", features({"EF1": "1"}), prices=price("5", "net_customer")),
            article("B"),
            article("C"),
        )
    )
    before = live(acme)
    mistake = acme.publish(catalogue(article("A", features({"EF2": "2"})), article("C"), article("D")))

    reverse = acme.restore(mistake)

    assert (reverse.state, counts(reverse, "article")) == ("staged", {"new": 1, "changed": 1, "removed": 1})
    assert live(acme) != before
    acme.approve(reverse)
    assert (live(acme), list(acme.clean_set())) == (before, ["D"])


def test_only_a_published_provision_can_be_restored(acme):
    with pytest.raises(Conflict, match="Only a published"):
        acme.restore(acme.submit(catalogue(article("A"))))


def test_a_restored_delivery_is_read_again_when_it_is_resent(acme):
    acme.publish(catalogue(article("A")))
    second = catalogue(article("A", text="Second"))
    acme.approve(acme.restore(acme.publish(second)))

    assert counts(acme.publish(second), "article") == {"changed": 1}


def test_a_record_that_changed_since_is_left_alone_until_the_later_provision_is_restored(acme):
    acme.publish(catalogue(article("A"), article("B")))
    before = live(acme)
    mistake = acme.publish(catalogue(article("A", prices=price("1")), article("B", prices=price("1"))))
    later = acme.publish(update(article("A", prices=price("11"))))

    reverse = acme.restore(mistake)
    assert counts(reverse, "article") == {"changed": 1, "refused": 1}
    assert [(one.check, one.key) for one in acme.findings(reverse)] == [("changed-since", "A")]

    acme.reject(reverse)
    for provision in (later, mistake):
        acme.approve(acme.restore(provision))
    assert live(acme) == before


def test_restore_does_not_expire_a_product_that_a_later_article_sells(acme):
    first = acme.publish(catalogue(article("A", part="X")))
    acme.publish(catalogue(article("A", part="X"), article("B", part="X")))

    acme.approve(acme.restore(first))

    assert (list(acme.articles()), acme.products()["X"]["status_code"]) == (["B"], "126")


def test_restore_revives_the_product_of_an_article_that_returns(acme):
    acme.publish(catalogue(article("A", part="X"), article("B", part="X")))
    mistake = acme.publish(update(delete("A")))
    acme.publish(update(delete("B")))

    acme.approve(acme.restore(mistake))

    assert (list(acme.articles()), acme.products()["X"]["status_code"]) == (["A"], "126")


def test_restore_does_not_give_two_articles_one_number(acme):
    acme.publish(catalogue(article("A", gtin=gtin(1))))
    removal = acme.publish(update(delete("A")))
    acme.publish(update(article("A", gtin=gtin(2))))
    before = live(acme)

    acme.approve(acme.restore(removal))

    assert live(acme) == before
