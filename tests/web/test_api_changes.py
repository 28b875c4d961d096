from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers import grants
from tests.catalogues import article, catalogue, price
from tests.consumers.following import priced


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


def test_a_walk_keeps_its_watermark_while_others_publish(acme, consumer):
    acme.publish(catalogue(priced("A"), priced("B")))
    first = consumer.api("articles?limit=1").json
    acme.publish(catalogue(priced("A", "11"), priced("B")))
    last = consumer.api(f"articles?limit=1&cursor={first['next_cursor']}").json
    assert (last["watermark"], last["next_cursor"]) == (first["watermark"], None)

    missed = consumer.api(f"articles?modified_since={last['watermark']}").json
    assert [one["number"] for one in missed["items"]] == ["A"]
    acme.publish(catalogue(priced("A", "11", restricted="8"), priced("B")))
    assert consumer.api(f"articles?modified_since={missed['watermark']}").json == missed | {"items": []}


def test_a_list_says_which_suppliers_to_drop(pool, acme, consumer):
    acme.publish(catalogue(article("A")))
    since = f"modified_since={consumer.api('articles').json['watermark']}"
    grants.set_visibility(pool, COMMAND_LINE, "acme", named_only=True)

    reply = consumer.api(f"articles?{since}").json
    assert (reply["items"], reply["resets"], reply["reset_all"]) == ([], ["acme"], False)
    assert consumer.api(f"articles?{since}&supplier=rival").json["resets"] == []
    assert consumer.api(f"articles?modified_since={reply['watermark']}").json["resets"] == []
