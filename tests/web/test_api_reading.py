from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers import grants
from tests.catalogues import article, catalogue, features, gtin, price


def numbers(response):
    return [item["number"] for item in response.json["items"]]


def test_fields_and_languages_are_chosen_wherever_records_come(acme, consumer):
    acme.publish(catalogue(article("A", text={"eng": "Tap", "dut": "Kraan"}), languages=("eng", "dut")))
    product, choice = acme.products()["P-A"]["id"], "fields=texts,gtin&language=NL"
    chosen = [
        consumer.api(f"products/{product}?{choice}").json,
        *(consumer.api(f"{path}?{choice}").json["items"][0] for path in ("articles", "search")),
        consumer.api(f"products/batch?{choice}", "POST", json={"ids": [product]}).json["items"][0],
        consumer.api(f"products/{product}/history?{choice}").json["items"][0]["record"],
        consumer.api(f"products/{product}/offers?{choice}").json["items"][0]["article"],
    ]
    for record in chosen:
        assert list(record) == ["id", "supplier", "modified_at", "kind", "gtin", "texts"]
        assert record["texts"] == {"nl": {"short": "Kraan"}}
    for query in ("fields=colour", "fields=,", "language=dutch"):
        assert query.partition("=")[0] in consumer.api(f"products?{query}").json["detail"]


def test_a_batch_gives_what_has_any_of_its_keys(acme, rival, consumer):
    acme.publish(catalogue(article("A"), article("B", gtin=gtin(1)), article("C"), article("D")))
    rival.publish(catalogue(article("C")))
    ids = [acme.articles()["A"]["id"], acme.products()["P-D"]["id"], 0]
    keys = {"ids": ids, "gtins": [gtin(1)[1:], ""], "numbers": ["C", "nothing"]}
    first = consumer.api("articles/batch?limit=3", "POST", json=keys)
    assert numbers(first) == numbers(consumer.api("articles/batch", "POST", json=keys | {"supplier": "acme"}))
    assert numbers(first) == ["A", "B", "C"]
    last = consumer.api(f"articles/batch?cursor={first.json['next_cursor']}", "POST", json=keys).json
    assert ([one["supplier"] for one in last["items"]], last["next_cursor"]) == (["rival"], None)
    assert consumer.api("articles/batch", "POST", json={}).json["items"] == []
    assert consumer.api("articles/batch", "POST", json={"ids": [1] * 1001}).status_code == 400


def test_what_a_consumer_may_not_see_moves_no_etag_total_facet_or_offer(pool, acme, rival, consumer):
    def deliver(list_price, own_price):
        prices = price(list_price) + price(own_price, "net_customer")
        acme.publish(catalogue(article("A", features({"EF000001": "1"}), gtin=gtin(1), prices=prices)))

    deliver("10", "7")
    product, its_article = acme.products()["P-A"]["id"], acme.articles()["A"]["id"]
    priced = [
        "articles",
        f"articles/{its_article}",
        f"articles/{its_article}/history",
        f"products/{product}/offers",
    ]
    paths = [
        *priced,
        "search",
        "search?q=article",
        f"search?q={gtin(1)}",
        "search?etim_class=EC000001&cursor=1",
    ]
    tags = {path: consumer.api(path).headers["ETag"] for path in paths}

    def changed():
        replies = {path: consumer.api(path, headers={"If-None-Match": tags[path]}) for path in paths}
        return [path for path, reply in replies.items() if (reply.status_code, reply.data) != (304, b"")]

    grants.set_visibility(pool, COMMAND_LINE, "rival", named_only=True)
    rival.publish(
        catalogue(*(article(n, features({"EF000001": "9"}), gtin=gtin(n), maker="Rival") for n in (1, 2)))
    )
    deliver("10", "8")
    assert changed() == []
    assert consumer.api("articles/batch", "POST", json={"numbers": ["1"]}).json["items"] == []
    deliver("11", "8")
    assert changed() == priced
