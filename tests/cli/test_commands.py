"""The real command, in processes of its own, on the test's servers."""

import json
import zipfile

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.tokens import actor_by_token
from datapool.consumers.changes import current_cursor
from tests.catalogues import article, catalogue, price, update
from tests.cli.running import run


@pytest.fixture
def datapool(pool, tmp_path):
    def output(*arguments, fails=False, **settings):
        done = run(*arguments, folder=tmp_path, home=pool.settings.home, **settings)
        assert bool(done.returncode) == fails, done.stderr
        return done.stderr if fails else done.stdout

    return output


def test_the_main_job(datapool, tmp_path):
    with zipfile.ZipFile(tmp_path / "catalogue.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "export/data.xml",
            catalogue(article("A", prices=price("6", "net_customer")), article("B", gtin="12")),
        )
    datapool("supplier", "add", "acme", "--name", "Acme", installed=True)

    staged = json.loads(datapool("submit", "catalogue.zip", "--supplier", "acme", "--json", installed=True))
    assert (staged["state"], staged["type"], staged["findings"], staged["questions"]) == (
        "staged",
        "complete",
        {"gtin-check-digit": 1},
        [],
    )
    assert staged["articles"] == {"new": 2, "changed": 0, "unchanged": 0, "removed": 0, "refused": 0}
    assert "Tick the reviews" in datapool("approve", staged["id"], "--statistics", fails=True)
    assert "is published" in datapool("approve", staged["id"], "--statistics", "--reviews")

    records = [
        json.loads(line)
        for line in datapool("export", "--supplier", "acme", "--format", "jsonl").splitlines()
    ]
    assert [(one["kind"], one["number"]) for one in records] == [
        ("product", "P-A"),
        ("article", "A"),
        ("product", "P-B"),
        ("article", "B"),
    ]
    assert records[1]["prices"][0]["type"] == "net_customer"
    assert "net_customer" not in datapool("export", "--supplier", "acme", "--public")

    reverse = json.loads(datapool("revert", staged["id"], "--json"))
    datapool("approve", reverse["id"], "--statistics", "--reviews")
    assert len(datapool("export", "--supplier", "acme", "--clean-set").splitlines()) == 2


def test_an_export_lists_its_losses_and_its_cursor_apart_from_the_file(pool, acme, tmp_path):
    acme.publish(catalogue(article("A")))

    done = run(
        "export", "--supplier", "acme", "--format", "xchange", folder=tmp_path, home=pool.settings.home
    )

    assert len(json.loads(done.stdout)["Supplier"][0]["Product"]) == 1
    assert done.stderr.splitlines() == [
        "article A is left out: MinimumOrderQuantity is required, and has no value",
        "Records left out: 1. Values left out or altered: 0.",
        f"Cursor: {current_cursor(pool, COMMAND_LINE)}",
    ]


def test_submit_returns_when_queued_and_reject_moves_the_lane_on(datapool, acme, tmp_path):
    first = acme.submit(catalogue(article("A")))
    (tmp_path / "update.xml").write_text(update(article("B")))

    queued = json.loads(
        datapool("submit", "update.xml", "--supplier", "acme", "--type", "complete", "--json")
    )
    assert (queued["state"], queued["waits_for"]) == ("queued", [first.id])

    datapool("reject", first.id)
    shown = json.loads(datapool("show", queued["id"], "--json"))
    assert (shown["state"], shown["type"]) == ("staged", "complete")


def test_mistakes_get_a_message_and_a_failing_exit_code(datapool, acme, tmp_path):
    (tmp_path / "broken.xml").write_text(catalogue(article("A", text="<b>")))

    assert "line 5" in datapool("submit", "broken.xml", "--supplier", "acme", fails=True)
    assert "no supplier nobody" in datapool("submit", "broken.xml", "--supplier", "nobody", fails=True)
    assert "no provision" in datapool("show", 10**30, fails=True)
    assert "DATAPOOL_TIME_ZONE" in datapool("show", 1, fails=True, DATAPOOL_TIME_ZONE="Mars/Olympus")


def test_external_servers_are_used_where_they_are_named(datapool, acme, pool, tmp_path):
    addresses = {
        "DATAPOOL_DATABASE_URL": pool.addresses.database_url,
        "DATAPOOL_REDIS_URL": pool.addresses.redis_url,
    }

    token = datapool("token", "add", "--supplier", "acme", DATAPOOL_HOME=str(tmp_path / "home"), **addresses)

    assert actor_by_token(pool, token.strip()).supplier_id == acme.id
    assert not (tmp_path / "home" / "servers").exists()


def test_approve_refuses_a_run_that_came_after_the_one_it_showed(datapool, acme):
    provision = acme.submit(catalogue(article("A", text="One"), article("A", text="Other")))
    acme.answer(provision, "conflicting-duplicates", "refuse")
    datapool("show", provision.id)
    acme.answer(provision, "conflicting-duplicates", "last")

    assert "staged again" in datapool("approve", provision.id, "--statistics", "--reviews", fails=True)
    assert "is published" in datapool("approve", provision.id, "--statistics", "--reviews", "--run", 2)


def test_a_command_takes_up_work_that_nobody_does_but_only_with_its_file_at_hand(
    datapool, acme, pool, tmp_path
):
    provision = acme.upload(catalogue(article("A")))
    elsewhere = {
        "DATAPOOL_DATABASE_URL": pool.addresses.database_url,
        "DATAPOOL_REDIS_URL": pool.addresses.redis_url,
    }

    assert "is queued" in datapool("show", provision.id, DATAPOOL_HOME=str(tmp_path / "home"), **elsewhere)
    assert "is staged" in datapool("show", provision.id)
