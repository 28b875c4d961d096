from hashlib import sha256

from datapool.accounts import audit
from datapool.accounts.actors import COMMAND_LINE
from datapool.reports import emails
from tests.catalogues import article, catalogue, media
from tests.consumers.following import priced
from tests.parcels import packed, picture

ACCESS = "/suppliers/acme/access"


def name(administrator, **grant):
    (consumer_id,) = administrator.page(ACCESS).xpath("//select[@name='consumer']/option[@value!='']/@value")
    administrator.act(f"{ACCESS}/grant", consumer=consumer_id, **grant)
    return consumer_id


def test_a_hidden_supplier_is_hidden_everywhere_until_it_names_the_consumer(acme, administrator, consumer):
    red = picture("red")
    acme.publish(packed({"data.xml": catalogue(article("A", media("a.png"))), "a.png": red}))
    article_id, product_id = acme.articles()["A"]["id"], acme.products()["P-A"]["id"]
    paths = [f"articles/{article_id}", f"products/{product_id}"]
    paths.append(f"products/{product_id}/media/{sha256(red).hexdigest()}")

    def statuses():
        pages = {consumer.get(f"/{path}", buffered=True).status_code for path in paths}
        return pages | {consumer.api(path).status_code for path in paths}

    administrator.act(f"{ACCESS}/visibility", named_only="true")
    assert statuses() == {404}
    assert "Acme" not in consumer.text("/catalogue") and "Acme" not in consumer.text("/catalogue?q=article")
    for path in ("articles", "products?q=article", "articles?supplier=acme"):
        assert consumer.api(path).json["items"] == []
    name(administrator)
    assert statuses() == {200}


def test_a_grant_is_shown_logged_and_told_in_the_report(pool, acme, administrator, consumer):
    provision = acme.publish(catalogue(priced("A")))
    path = f"articles/{acme.articles()['A']['id']}"

    def report():
        return administrator.texts(f"/provisions/{provision.id}", "//*[@id='audience']//li")

    assert report() == [
        "All consumers see this supplier's records.",
        "Public prices: net list.",
        "Restricted prices: net customer. These are hidden from all consumers.",
        "Records with extra values: 1. These are hidden from all consumers.",
    ]
    consumer_id = name(administrator, prices="true")
    record = consumer.api(path).json
    assert [one["amount"] for one in record["prices"]] == ["7", "10"] and "extra" not in record
    assert administrator.texts(ACCESS, "//*[@id='named']//td[@data-label]") == ["granted", "hidden"]
    granted = "Restricted prices: net customer. These are granted only to buyer@installer.example."
    assert granted in report() and granted in emails.present_report(pool, provision)

    administrator.act(f"{ACCESS}/grant", consumer=consumer_id, named="false")
    assert [one["amount"] for one in consumer.api(path).json["prices"]] == ["10"]
    assert [
        (one.actor, one.detail) for one in audit.find_events(pool, COMMAND_LINE, action="changed grant")
    ] == [
        (administrator.email, "buyer@installer.example: not named"),
        (administrator.email, "buyer@installer.example: named, restricted prices"),
    ]
    assert administrator.post(f"{ACCESS}/grant", consumer=2**40).status_code == 404
