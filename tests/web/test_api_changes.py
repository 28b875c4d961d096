from tests.catalogues import article, catalogue, price


def test_the_feed_is_polled_with_its_cursor(acme, rival, consumer, uploader):
    nothing = consumer.api("changes").json
    assert (nothing["items"], nothing["has_more"]) == ([], False)
    acme.publish(catalogue(article("A"), article("B")))
    rival.publish(catalogue(article("R")))
    acme.publish(catalogue(article("A", prices=price("11")), article("B", text="Renamed")))

    first = consumer.api(f"changes?limit=4&cursor={nothing['next_cursor']}").json
    assert (len(first["items"]), first["has_more"]) == (4, True)
    last = consumer.api(
        f"changes?supplier=acme,x&kind=article&changed=prices&cursor={first['next_cursor']}"
    ).json
    (change,) = last["items"]
    assert change["record"] == consumer.api(f"articles/{change['id']}").json
    assert consumer.api(f"changes?cursor={last['next_cursor']}").json == last | {"items": []}

    assert {one["supplier"] for one in uploader.api("changes").json["items"]} == {"acme"}
    gone = uploader.api(f"changes?cursor={last['next_cursor']}")
    assert gone.status_code == 410 and "without a cursor" in gone.json["detail"]
    for query in (
        "cursor=7",
        "kind=products",
        "changed=colour",
        "limit=5001",
        "supplier=acme&supplier=rival",
    ):
        assert consumer.api(f"changes?{query}").status_code == 400, query
