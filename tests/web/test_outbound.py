"""The pages of scheduled imports and of webhooks, and the webhooks' API."""

import re

import standardwebhooks
from lxml import html

from datapool.accounts import audit, tokens
from datapool.accounts.actors import COMMAND_LINE
from tests.catalogues import article, catalogue
from tests.remotes import PASSWORD, run_due

FETCHING = "/suppliers/acme/channels/default/fetching"


def test_an_import_is_scheduled_tried_and_removed_and_its_password_is_never_shown(
    pool, administrator, start_server
):
    server = start_server("ftps")
    refused = administrator.post(FETCHING, **server.fields("a.xml", cron="daily"))
    assert (refused.status_code, "five cron fields" in refused.text) == (422, True)
    assert "names a folder" in administrator.post(FETCHING, **server.fields("out/")).text
    administrator.act(FETCHING, **server.fields("a.xml"))
    assert "about to run" in administrator.act(f"{FETCHING}/run")
    run_due(pool)
    assert "No such file" in administrator.text(FETCHING)

    (server.folder / "b.xml").write_text(catalogue(article("A")))
    administrator.act(FETCHING, **server.fields("b.xml", password=""))
    administrator.act(f"{FETCHING}/run")
    run_due(pool)
    page = administrator.get(FETCHING).text
    assert "Fetched b.xml as provision" in page
    assert PASSWORD not in page + refused.text + str(
        [one.detail for one in audit.find_events(pool, COMMAND_LINE)]
    )
    assert "Fetch now" not in administrator.act(f"{FETCHING}/remove")


def test_a_consumer_adds_tests_suspends_and_deletes_a_webhook(pool, acme, consumer, start_server):
    server = start_server("https")
    server.routes["/hook"] = lambda request: request.answer(200)
    assert (
        "There is no field colour" in consumer.post("/webhooks/new", url=server.url(), fields="colour").text
    )
    added = consumer.post("/webhooks/new", url=server.url("hook"), suppliers="acme, ", kind="article")
    [secret] = html.fromstring(added.text).xpath("//*[@id='secret']/@value")
    [path] = consumer.page("/webhooks").xpath("//tbody//@href")
    assert secret not in consumer.get(path).text

    assert "took the test, and answered 200" in consumer.act(f"{path}/test")
    [test] = server.requests
    assert standardwebhooks.Webhook(secret).verify(test.body, test.headers)["type"] == "webhook.test"

    consumer.act(f"{path}/suspend")
    acme.publish(catalogue(article("A"), article("B")))
    run_due(pool, "webhooks")
    assert len(server.requests) == 1
    consumer.act(f"{path}/resume")
    run_due(pool, "webhooks")
    assert consumer.texts(path, "//*[@id='log']//td[1]") == ["2", "Test"]

    consumer.act(path, url=server.url("other"))
    assert "The test failed. 127.0.0.1 answered 401" in consumer.act(f"{path}/test")
    assert "No webhooks yet" in consumer.act(f"{path}/delete")


def test_a_token_alone_is_enough_for_a_webhook(pool, acme, stranger, consumer, start_server):
    server = start_server("https")
    server.routes["/hook"] = lambda request: request.answer(204)
    acme.publish(catalogue(article("A")))
    headers = {"Authorization": f"Bearer {tokens.add_token(pool, COMMAND_LINE, consumer='A shop')}"}

    def post(path, **body):
        return stranger.client.post(path, json=body, headers=headers)

    added = post("/api/v1/webhooks", url=server.url("hook"), kinds=["product"], start="everything")
    path, secret = added.location, added.json["secret"]
    assert (added.status_code, bool(re.fullmatch(r"whsec_\S{44}", secret))) == (201, True)
    run_due(pool, "webhooks")
    [sent] = server.requests
    from_feed = stranger.get("/api/v1/changes", headers=headers).json["items"]
    assert standardwebhooks.Webhook(secret).verify(sent.body, sent.headers)["data"]["items"] == [
        one for one in from_feed if one["kind"] == "product"
    ]

    assert post(f"{path}/test").json["status"] == 204
    assert [one["items"] for one in stranger.get(f"{path}/log", headers=headers).json["items"]] == [None, 1]
    assert post(f"{path}/secret").json["secret"] != secret
    assert post(f"{path}/suspend").json["state"] == "suspended"
    assert post(f"{path}/resume").json["state"] == "active"
    changed = post(path, batch_size=5).json
    assert (changed["batch_size"], changed["url"], "secret" in changed) == (5, server.url("hook"), False)
    assert stranger.get("/api/v1/webhooks", headers=headers).json["items"] == [changed]

    assert consumer.api("webhooks").json["items"] == []
    assert consumer.api(path.removeprefix("/api/v1/")).status_code == 404
    assert post(f"{path}/delete").status_code == 204
    assert stranger.get(path, headers=headers).status_code == 404
