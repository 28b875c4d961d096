"""What is pruned is said, and is no error."""

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.provisions import intake
from datapool.reports.emails import present_report
from datapool.storage.uploads import Upload
from tests.catalogues import article, catalogue
from tests.provisions.histories import WRONG_GTIN
from tests.retention.ageing import prune_all

NOT_KEPT = "no longer kept"


@pytest.fixture
def old(pool, acme):
    first = acme.publish(catalogue(article("A", gtin=WRONG_GTIN), article("B")))
    rejected = acme.reject(acme.submit(catalogue(article("A", text="No"))))
    failed = acme.submit("<broken")
    last = acme.publish(catalogue(article("A", text="Renamed"), article("B")))
    prune_all(pool)
    return {"first": first, "rejected": rejected, "failed": failed, "last": last}


def test_an_old_report_keeps_its_counts_and_says_what_is_gone(pool, acme, operator, old):
    for provision in (old["first"], old["rejected"]):
        path = f"/provisions/{provision.id}"
        assert NOT_KEPT in operator.texts(path, "//*[@id='pruned']")[0]
        assert operator.texts(path, "//nav[@aria-label='Report']/a") == ["Statistics", "History"]
        assert f"The file of provision {provision.id} is {NOT_KEPT}" in operator.text(f"{path}/history")
        for part in ("review", "changes", "questions", "findings.xlsx", "file"):
            response = operator.get(f"{path}/{part}")
            assert (response.status_code, NOT_KEPT in response.text) == (410, True), part
        assert NOT_KEPT in operator.api(f"provisions/{provision.id}/findings").json["detail"]
    status = operator.api(f"provisions/{old['first'].id}").json
    assert status["pruned_at"] and status["findings"] == {"gtin-check-digit": 1}
    assert NOT_KEPT in present_report(pool, acme.settle(old["first"]))
    assert old["failed"].reason in operator.text(f"/provisions/{old['failed'].id}")
    assert "cannot be restored" in operator.act(f"/provisions/{old['last'].id}/restore")


def test_a_record_keeps_the_trace_of_its_present_version(acme, operator, old):
    record = acme.articles()["A"]["id"]
    page = operator.text(f"/articles/{record}")
    assert f"An earlier trace, which is {NOT_KEPT}" in page
    trace = operator.text(f"/traces/{old['last'].id}?record={record}")
    assert "Renamed</DESCRIPTION_SHORT>" in trace and NOT_KEPT in trace
    assert operator.get(f"/traces/{old['first'].id}?record={record}").status_code == 410
    assert "only the traces that present records came from" in operator.text("/traces")


def test_a_repeat_of_a_pruned_upload_is_refused(pool, acme):
    def send():
        upload = Upload(pool.settings)
        upload.file.write(b"<broken")
        try:
            return intake.submit(pool, COMMAND_LINE, "acme", upload, "a.xml", idempotency_key="one")
        finally:
            upload.close()

    acme.settle(send())
    acme.submit("<later")
    prune_all(pool)
    with pytest.raises(intake.KeyReused, match=NOT_KEPT):
        send()
