import io
from hashlib import sha256

import pytest
from PIL import Image

from datapool.media import thumbnails
from datapool.reports import outbox
from tests.catalogues import article, catalogue, media
from tests.parcels import packed, picture

RED = picture("red", (1200, 900))


def parcel(files):
    return packed({"data.xml": catalogue(article("A", media(*files))), **files})


def address(acme, content):
    return f"/products/{acme.products()['P-A']['id']}/media/{sha256(content).hexdigest()}"


def test_a_record_says_where_its_file_is(acme, consumer, pool):
    acme.publish(parcel({"a.png": RED}))
    stored = consumer.api("products").json["items"][0]["media"][0]["stored"]
    assert stored == acme.products()["P-A"]["media"][0]["stored"]
    assert (stored["type"], stored["size"]) == ("image/png", len(RED))
    root = f"{pool.settings.url}/api/v1/"
    with consumer.api(stored["url"].removeprefix(root)) as response:
        assert response.data == RED
    with consumer.api(stored["thumbnail_url"].removeprefix(root)) as response:
        assert Image.open(io.BytesIO(response.data)).size == (480, 360)


def test_who_sees_a_file_before_and_after_publication(acme, operator, uploader, outsider, consumer, stranger):
    def statuses(path):
        cast = (operator, uploader, outsider, consumer, stranger)
        return [one.get(path, buffered=True).status_code for one in cast]

    acme.publish(catalogue(article("A", media("a.png"))))
    path, rejected = address(acme, RED), acme.submit(packed({"a.png": RED}))
    [shown] = uploader.page(f"/provisions/{rejected.id}/changes").xpath("//main//img/@src")
    assert statuses(shown) == statuses(f"/provisions/{rejected.id}{path}") == [200, 200, 404, 403, 302]
    acme.reject(rejected)
    assert statuses(path) == statuses(f"{path}/thumbnail") == [404, 404, 404, 404, 302]
    acme.publish(packed({"a.png": RED}))
    assert statuses(path) == statuses(f"{path}/thumbnail") == [200, 200, 404, 200, 302]
    assert statuses(f"/api/v1{path}") == [401] * 5
    assert outsider.api(path[1:]).status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "type", "disposition"),
    [
        ("a.jpg", RED, "image/png", "inline; filename=a.jpg.png"),
        ("a.png", b"<html><b>A page</b></html>", "application/octet-stream", "attachment; filename=a.png"),
        ("a.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>", "application/octet-stream", "attachment"),
        ("a.pdf", b"%PDF-1.7", "application/pdf", "attachment; filename=a.pdf"),
    ],
    ids=range(4),
)
def test_nothing_is_served_as_active_content(acme, consumer, name, content, type, disposition):
    acme.publish(parcel({name: content}))
    headers = consumer.get(address(acme, content), buffered=True).headers
    assert headers["Content-Type"] == type
    assert headers["Content-Disposition"].startswith(disposition)
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Security-Policy"].endswith("sandbox")
    assert headers["Cache-Control"] == "private, no-cache"


def test_a_thumbnail_is_made_once_and_within_a_bound(acme, consumer, monkeypatch):
    large, broken = picture("navy", (2000, 1000)), RED[:200]
    acme.publish(parcel({"a.png": RED, "b.png": large, "c.png": broken}))
    monkeypatch.setattr(thumbnails, "MAX_PIXELS", 1_500_000)
    for _ in range(2):
        found = [
            consumer.get(f"{address(acme, one)}/thumbnail", buffered=True) for one in (RED, large, broken)
        ]
        assert [one.status_code for one in found] == [200, 404, 404]
        monkeypatch.setattr(thumbnails, "_shrink", None)


def test_pages_show_the_stored_picture_and_not_its_url(acme, consumer):
    data = catalogue(article("A", media("https://acme.example/a.png")))
    acme.publish(packed({"data.xml": data, "a.png": RED}))
    pages = ("/catalogue", f"/articles/{acme.articles()['A']['id']}")
    for page in (*pages, f"/products/{acme.products()['P-A']['id']}"):
        assert consumer.page(page).xpath("//main//img/@src") == [f"{address(acme, RED)}/thumbnail"]


def test_the_report_and_its_mail_name_a_findings_file(acme, uploader, operator, pool):
    faulty = catalogue(article("B", text=None))
    provision = acme.submit(packed({"a.xml": catalogue(article("A")), "b.xml": faulty}))
    assert uploader.texts(f"/provisions/{provision.id}/review", "//td[@data-label='Line']/small") == ["b.xml"]
    outbox.send_due(pool)
    mail = operator.page("/mailbox").xpath("//main//a[starts-with(@href, '/mailbox/')]/@href")[0]
    assert "b.xml, line 5" in operator.get(f"{mail}/html").text
