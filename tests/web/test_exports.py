"""Downloads, saved selections and the template, on the pages and in the API."""

import json

import pytest

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.exports import log
from tests.catalogues import article, catalogue, update
from tests.consumers.following import priced
from tests.remotes import run_due


@pytest.fixture(autouse=True)
def published(acme):
    acme.publish(catalogue(priced("007"), priced("B")))


def test_the_feed_goes_on_from_a_downloads_cursor(acme, consumer):
    response = consumer.api("export?supplier=acme")
    acme.publish(update(article("B", text="Changed")))

    assert [json.loads(line) for line in response.data.splitlines()][:2] == [
        consumer.api(f"{one['kind']}s/{one['id']}").json for one in acme.records()[:2]
    ]
    changes = consumer.api(f"changes?cursor={response.headers['Datapool-Cursor']}").json["items"]
    assert {one["record"]["number"] for one in changes} == {"B", "P-B"}


def test_a_download_is_of_one_moment_and_has_a_turn(pool, acme, consumer, monkeypatch):
    monkeypatch.setattr("datapool.exports.formats._BLOCK", 1)
    token = {"Authorization": f"Bearer {tokens.add_token(pool, COMMAND_LINE, user=consumer.email)}"}
    with (
        consumer.get("/api/v1/export?format=xchange&supplier=acme", headers=token) as first,
        consumer.get("/api/v1/export", headers=token),
    ):
        assert consumer.api("export").status_code == 429
        acme.publish(update(article("B", text="Changed")))
        assert b"Article B" in first.data and b"Changed" not in first.data
    assert [one["state"] for one in consumer.api("exports").json["items"]] == ["failed", "finished"]
    assert b"Changed" in consumer.api("export").data


def test_what_a_download_left_out_can_be_fetched(consumer, monkeypatch):
    monkeypatch.setattr(log, "KEPT_EXPORTS", 1)
    link = consumer.api("export?format=xchange").headers["Link"].partition(">")[0].removeprefix("</api/v1/")

    assert consumer.api(link).json["records_left_out"] == 2
    assert "acme,article,007,,," in consumer.api(f"{link}/losses").text
    assert "Records: 2" in consumer.text("/exports")
    refused = consumer.post("/exports", format="bmecat", suppliers="acme")
    assert (refused.status_code, "PRODUCT_FEATURES is required" in refused.text) == (422, True)
    assert consumer.api(link).status_code == 404


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"columns": "colour"}, "There is no column colour"),
        ({"columns": "number = A\nprice = A"}, "Two columns are called A"),
        ({"columns": "number", "format": "jsonl"}, "Own columns are for CSV and XLSX"),
        ({"suppliers": "nobody"}, "There is no supplier nobody"),
        ({"brands": "a\0b"}, "The selection is not valid"),
    ],
)
def test_a_selection_that_cannot_work_is_refused(consumer, fields, refusal):
    response = consumer.post("/selections", **{"name": "Mine", "format": "csv"} | fields)

    assert (response.status_code, refusal in response.text) == (422, True)


def test_a_selection_is_saved_downloaded_and_sent(pool, consumer, start_server):
    server, columns = start_server("sftp"), "number = Item\r\nprice\r\nnet_price = Net"
    page = consumer.post("/selections", name="Prijzen 2027", format="csv", columns=columns).location
    expected = "Item,price,Net\r\n007,10,\r\nB,10,\r\n".encode("utf-8-sig")

    assert consumer.page(page).xpath("//textarea[@name='columns']/text()") == [
        columns.replace("\r", "") + "\n"
    ]
    assert consumer.get(f"{page}/export", buffered=True).data == expected
    consumer.act(f"{page}/schedule", **server.fields(), changes="false")
    consumer.act(f"{page}/schedule/run")
    run_due(pool)
    assert server.files() == {"prijzen-2027.csv": expected}
    assert "Sent prijzen-2027.csv." in consumer.text(page)
    assert "Prijzen" not in consumer.act(f"{page}/delete").replace("prijzen-2027.csv", "")


def test_the_upload_page_offers_the_template(uploader):
    [link] = uploader.page("/upload").xpath("//a[.='Dutch']/@href")

    assert uploader.get(link).headers["Content-Disposition"] == "attachment; filename=template.xlsx"
