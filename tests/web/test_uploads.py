import io

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.provisions import queries
from tests.catalogues import article, catalogue

FILE = catalogue(article("A"))
AS_SCRIPT = {"Accept": "application/json"}


@pytest.fixture
def stored(configure, tmp_path):
    configure(home=tmp_path)
    return lambda: [path.read_text() for path in tmp_path.glob("uploads/*")]


@pytest.mark.parametrize(("chosen", "becomes"), [("recognise", "complete"), ("mutation", "mutation")])
def test_an_upload_is_stored_once_and_queued(pool, acme, uploader, stored, chosen, becomes):
    large = FILE + "\n" * 1_000_000
    response = uploader.upload(large, "Prijslijst é.xml", type=chosen)
    [provision] = queries.list_provisions(pool, COMMAND_LINE)
    assert response.location == f"/provisions/{provision.id}"
    assert stored() == [large]
    assert (provision.file_name, provision.uploaded_by) == ("Prijslijst é.xml", uploader.email)
    assert acme.settle(provision).type == becomes

    download = uploader.get(f"{response.location}/file", buffered=True)
    assert (download.text, download.mimetype) == (large, "application/octet-stream")
    assert download.headers["Content-Disposition"].startswith("attachment")


def test_the_operator_chooses_the_supplier(acme, rival, operator):
    assert operator.texts("/upload", "//option") == ["Choose a supplier", "Acme Ltd", "Rival Ltd"]
    response = operator.upload(FILE, supplier="rival", headers=AS_SCRIPT)
    assert response.status_code == 201
    assert "Rival Ltd" in operator.text(response.json["url"])


def test_a_refused_upload_leaves_no_file(uploader, outsider, stored):
    assert outsider.upload(FILE).status_code == 404
    assert uploader.upload(FILE, csrf_token="stale").status_code == 400
    assert uploader.upload(FILE, type="everything").status_code == 400
    assert uploader.upload("", name="").status_code == 400
    assert uploader.upload(FILE, second=(io.BytesIO(b"x"), "second.xml")).status_code == 400
    assert stored() == []


def test_an_upload_that_breaks_off_leaves_no_file(uploader, stored):
    body = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.xml"\r\n\r\n' + b"a" * 200_000
    response = uploader.client.post("/upload", data=body, content_type="multipart/form-data; boundary=x")
    assert (response.status_code, stored()) == (400, [])


def test_storage_is_not_touched_for_those_who_may_not_upload(stranger, consumer, stored, tmp_path):
    assert stranger.upload(FILE).status_code == 302
    assert "no longer signed in" in stranger.upload(FILE, headers=AS_SCRIPT).json["detail"]
    assert consumer.upload(FILE).status_code == 403
    assert consumer.post("/account/tokens", file=(io.BytesIO(b"x"), "a.xml")).status_code == 400
    assert not (tmp_path / "uploads").exists()


def test_the_size_limit_is_exact_and_a_much_larger_file_is_not_even_read(
    uploader, configure, stored, tmp_path
):
    configure(max_upload_bytes=2048)
    assert "larger than 2 KB" in uploader.upload("x" * 100_000).text
    assert not (tmp_path / "uploads").exists()
    assert uploader.upload("x" * 2049).status_code == 413
    assert uploader.upload("x" * 2048).status_code == 303
    assert stored() == ["x" * 2048]


def test_other_forms_take_small_bodies_only(stranger):
    assert stranger.post("/sign-in", email="x" * 100_000).status_code == 413
