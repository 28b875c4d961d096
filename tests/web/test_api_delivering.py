import io
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.formats import partial_json
from datapool.provisions import lane, queries
from datapool.storage import folder
from tests.catalogues import article, catalogue
from tests.support import disk_is_full


@pytest.fixture
def caller(app, pool):
    def with_token(**owner):
        token = tokens.add_token(pool, COMMAND_LINE, **owner)

        def call(path, method="POST", key=None, **options):
            headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
            return app.test_client().open(f"/api/v1/{path}", method=method, headers=headers, **options)

        return call

    return with_token


@pytest.fixture
def erp(caller, acme):
    return caller(supplier="acme")


def stored(pool):
    found = queries.list_provisions(pool, COMMAND_LINE)
    return [pool.store.cached(queries.uploaded_file(provision)).read_bytes() for provision in found]


def refusal(response):
    assert response.mimetype == "application/problem+json"
    return response.status_code, response.json["detail"]


def test_a_full_disk_asks_to_try_again(erp, pool, monkeypatch):
    monkeypatch.setattr(folder, "sync", disk_is_full)

    status, detail = refusal(erp("provisions", data=catalogue(article("A"))))

    assert (status, "Try again" in detail, stored(pool)) == (503, True, [])


def test_a_file_goes_from_upload_to_master(erp, caller, reviewer, acme, pool):
    form_type = "application/x-www-form-urlencoded"  # What curl says unless it is told otherwise.
    created = erp(
        "provisions?file_name=a.xml&type=mutation", data=catalogue(article("A")), content_type=form_type
    )
    path = f"provisions/{created.json['id']}"
    assert (created.status_code, created.location) == (201, f"/api/v1/{path}")
    assert [created.json[name] for name in ("state", "type", "file_name")] == ["queued", "mutation", "a.xml"]
    lane.advance(pool, acme.id)

    person = caller(user=reviewer.email)
    for action, body in [("tick", {"subject": "reviews"}), ("approve", {}), ("reject", {"reason": "No."})]:
        assert erp(f"{path}/{action}", json={"run": 1, **body}).status_code == 403
        assert "staged again" in refusal(person(f"{path}/{action}", json={"run": 2, **body}))[1]
        assert "`run`" in refusal(person(f"{path}/{action}", json=body))[1]
    assert refusal(person(f"{path}/approve", json={"run": 1}))[0] == 409
    for subject in ("statistics", "reviews"):
        assert subject in person(f"{path}/tick", json={"run": 1, "subject": subject}).json["ticks"]
    assert person(f"{path}/approve", json={"run": 1}).json["state"] == "approved"
    lane.advance(pool, acme.id)
    assert list(acme.articles()) == ["A"]


def test_a_question_is_read_and_answered(erp, acme, pool):
    acme.publish(catalogue(*(article(f"N{n}") for n in range(30))))
    path = f"provisions/{acme.submit(catalogue(article('N0'))).id}"
    [asked] = erp(f"{path}/questions", "GET").json["items"]
    assert (asked["check"], asked["open"], list(asked["choices"])) == (
        "mass-removal",
        True,
        ["keep", "remove"],
    )
    body = {"run": asked["run"], "check": "mass-removal", "choice": "remove"}
    assert "does not affect X" in refusal(erp(f"{path}/answer", json=body | {"exceptions": {"X": "keep"}}))[1]
    assert erp(f"{path}/answer", json=body | {"exceptions": {"N1": "keep"}}).status_code == 200
    lane.advance(pool, acme.id)
    assert erp(path, "GET").json["articles"]["removed"] == 28
    assert erp(f"{path}/withdraw").json["reason"] == "withdrawn"


@pytest.mark.parametrize("limit", [1, 3, 7, 1000])
def test_cursors_walk_every_finding_once(erp, acme, limit):
    provision = acme.submit(catalogue(*(article(f"N{n}", gtin="2010000000001", prices="") for n in range(7))))
    path, cursor, seen = f"provisions/{provision.id}/findings?limit={limit}", "", []
    while cursor is not None:
        page = erp(path + cursor, "GET").json
        assert 0 < len(page["items"]) <= limit
        seen += [(one["check"], one["key"]) for one in page["items"]]
        cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
    assert len(provision.summary.findings) > 1
    assert sorted(seen) == sorted((one.check, one.key) for one in acme.findings(provision))
    assert refusal(erp(f"{path}&cursor=2.a.", "GET"))[0] == 409


def test_a_key_makes_one_provision_however_often_it_is_sent(erp, caller, rival, pool, configure):
    configure(max_queued_provisions=1)
    send = partial(erp, "provisions", key="night-1")
    with ThreadPoolExecutor(6) as threads:
        responses = list(threads.map(lambda _: send(data="one"), range(6)))
    assert len({(response.status_code, response.json["id"]) for response in responses}) == 1
    assert refusal(send(data="two"))[0] == 422
    assert refusal(erp("provisions", key="night-2", data="one"))[0] == 429
    assert caller(supplier="rival")("provisions", key="night-1", data="two").status_code == 201
    assert stored(pool) == [b"two", b"one"]


def test_the_queue_limit_holds_for_the_form_too(uploader, configure):
    configure(max_queued_provisions=1)
    assert [uploader.upload("x").status_code for _ in range(2)] == [303, 429]


def test_a_form_is_taken_as_well(erp, pool):
    assert erp("provisions", data={"file": (io.BytesIO(b"one"), "a.zip")}).json["file_name"] == "a.zip"
    unheeded = erp("provisions", data={"file": (io.BytesIO(b"two"), "a.zip"), "type": "mutation"})
    assert "type in the query string" in refusal(unheeded)[1]
    assert stored(pool) == [b"one"]


def test_a_body_that_is_cut_off_or_too_large_leaves_nothing(erp, pool, configure):
    configure(max_upload_bytes=10)
    before = set(pool.settings.home.glob("incoming/*"))
    as_gunicorn = {"wsgi.input_terminated": True}
    cut_off = erp("provisions", data="half", environ_overrides=as_gunicorn | {"CONTENT_LENGTH": "8"})
    assert refusal(cut_off) == (400, "Only 4 of 8 bytes arrived. Send it again.")
    for environ in ({}, as_gunicorn | {"CONTENT_LENGTH": ""}):
        status, detail = refusal(erp("provisions", data="x" * 11, environ_overrides=environ))
        assert status == 413 and "larger than" in detail
    assert refusal(erp("records", data=b" " * (partial_json.MAX_BYTES + 1))) == (
        413,
        str(partial_json.TOO_LARGE),
    )
    assert erp("provisions", data="x" * 10).status_code == 201
    assert stored(pool) == [b"x" * 10] and set(pool.settings.home.glob("incoming/*")) == before


def test_only_its_own_supplier_delivers_and_decides(erp, caller, operator, outsider, acme):
    provision = acme.submit(catalogue(article("A")))
    other, buyer, boss = caller(user=outsider.email), caller(consumer="Buyer"), caller(user=operator.email)
    bodies = {
        "answer": {"run": 1, "check": "mass-removal", "choice": "keep"},
        "tick": {"run": 1, "subject": "reviews"},
        "approve": {"run": 1},
        "reject": {"run": 1, "reason": "No."},
        "withdraw": {},
    }
    requests = {f"provisions/{provision.id}/{action}": body for action, body in bodies.items()}
    for path, body in (requests | {"provisions?supplier=acme": {}, "records?supplier=acme": {}}).items():
        assert [one(path, json=body).status_code for one in (other, buyer)] == [404, 403], path
    assert "supplier is missing" in refusal(boss("provisions", data="x"))[1]
    assert "no channel" in refusal(erp("provisions?channel=none", data="x"))[1]
    assert boss(f"provisions/{provision.id}/reject", json=bodies["reject"]).json["state"] == "rejected"


def test_records_become_a_mutation_or_are_refused_by_place(erp, acme, pool):
    acme.publish(catalogue(article("A")))
    record = {"kind": "article", "number": "A"}
    wrong = erp("records", json={"items": [record, record | {"stock": "many"}]})
    assert refusal(wrong) == (422, "$.items[1].stock is not a number.")
    created = erp("records", data=json.dumps({"items": [record | {"stock": 12.50}]})).json
    lane.advance(pool, acme.id)
    status = erp(f"provisions/{created['id']}", "GET").json
    assert (status["state"], status["type"], status["articles"]["changed"]) == ("staged", "mutation", 1)


def test_a_key_belongs_to_one_type(erp):
    def send(choice):
        return erp(f"provisions?file_name=a.xml{choice}", key="k", data=b"<a/>").status_code

    choices = ["&type=complete", "&type=mutation", "", "&type=complete"]
    assert list(map(send, choices)) == [201, 422, 422, 201]
