from urllib.parse import quote

import pytest

from tests.catalogues import article, catalogue, gtin, update
from tests.support import CONSUMER


def numbers(response):
    return [item["number"] for item in response.json["items"]]


def test_cursors_walk_every_record_once_as_an_export_gives_it(acme, consumer):
    acme.publish(catalogue(*(article(f"N{n}") for n in range(120))))
    assert len(consumer.api("articles").json["items"]) == 100
    first = consumer.api("articles?limit=60").json
    last = consumer.api(f"articles?limit=60&cursor={first['next_cursor']}").json
    assert last["next_cursor"] is None
    assert first["items"] + last["items"] == acme.records(CONSUMER, kind="article")
    assert consumer.api(f"articles/{last['items'][0]['id']}").json == last["items"][0]


def test_records_are_filtered(acme, rival, consumer):
    acme.publish(catalogue(article("A", gtin=gtin(1)), article("B", text="Brass tap")))
    rival.publish(update(article("C")))
    since = quote(rival.articles()["C"]["modified_at"])
    expected = {
        "articles?supplier=acme": ["A", "B"],
        "articles?supplier=nobody": [],
        f"articles?gtin={gtin(1)[1:]}": ["A"],
        "articles?number=B": ["B"],
        "products?q=brass": ["P-B"],
        f"articles?modified_since={since}": ["C"],
        "articles?modified_since=2000-01-01": ["A", "B", "C"],
        "articles?modified_since=2000-01-01T00:00-23:00": ["A", "B", "C"],
    }
    assert {path: numbers(consumer.api(path)) for path in expected} == expected


def test_a_removed_article_is_in_the_clean_set_only(acme, consumer):
    acme.publish(catalogue(article("A"), article("B")))
    acme.publish(catalogue(article("A")))
    assert (numbers(consumer.api("articles")), numbers(consumer.api("clean-set"))) == (["A"], ["B"])
    problem = consumer.api(f"articles/{acme.clean_set()['B']['id']}").json
    assert problem["status"] == 404 and "clean-set" in problem["detail"]


def test_provisions_come_newest_first(acme, uploader):
    staged, queued = acme.submit(catalogue(article("A"))), acme.upload("x")
    first = uploader.api("provisions?limit=1").json
    last = uploader.api(f"provisions?limit=1&cursor={first['next_cursor']}").json
    assert [(one["id"], one["state"]) for one in first["items"]] == [(queued.id, "queued")]
    assert last == {"items": [uploader.api(f"provisions/{staged.id}").json], "next_cursor": None}
    assert last == uploader.api("provisions?state=staged").json
    assert uploader.api("provisions?state=null").status_code == 400
    assert last["items"][0]["articles"] == {
        "new": 1,
        "changed": 0,
        "unchanged": 0,
        "removed": 0,
        "refused": 0,
    }


@pytest.mark.parametrize(
    "query",
    [
        "suplier=acme",
        "gtin=",
        "q=a&q=b",
        "limit=0",
        "limit=1001",
        "cursor=null",
        "number=%00",
        "modified_since=today",
    ],
)
def test_a_bad_parameter_is_refused_by_name(consumer, query):
    response = consumer.api(f"articles?{query}")
    assert (response.status_code, response.mimetype) == (400, "application/problem+json")
    assert f"parameter {query.partition('=')[0]}" in response.json["detail"]


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer dp_unknown", "Bearer é=", "Basic YTpi"])
def test_a_session_cookie_is_no_token(consumer, header):
    response = consumer.get("/api/v1/articles", headers={"Authorization": header} if header else {})
    assert (response.status_code, response.json["status"]) == (401, 401)
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


def test_unknown_addresses_and_methods_are_problems_too(consumer):
    missing, refused = consumer.api("nothing"), consumer.api("articles", "POST")
    assert missing.mimetype == refused.mimetype == "application/problem+json"
    assert (missing.json["title"], refused.json["title"]) == ("Not Found", "Method Not Allowed")
    assert "GET" in refused.headers["Allow"]
