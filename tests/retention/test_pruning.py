"""What goes when, what stays, and what people are told."""

from datetime import timedelta
from hashlib import sha256

import pytest
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE
from datapool.channels.setups import get_setup
from datapool.database import FILES_LOCK, PRUNING_LOCK, now
from datapool.errors import Conflict, CursorGone, Pruned
from datapool.leases import lease
from datapool.media.store import media_key
from datapool.provisions import intake
from datapool.provisions.staging import pipeline
from datapool.reports import outbox
from datapool.retention import batches, history, pruning
from datapool.storage import content_of
from datapool.storage.uploads import upload_key
from tests.catalogues import article, catalogue, media, update
from tests.consumers.following import Follower, Poller, master
from tests.exports.test_sending import FileFollower
from tests.parcels import packed, picture
from tests.provisions.histories import WRONG_GTIN
from tests.remotes import run_due
from tests.retention.ageing import let_pass, prune_all, rows
from tests.support import counts

RED, BLUE = picture("red"), picture("blue")


def with_pictures(**files):
    names = "".join(media(f"{name}.png") for name in files)
    return packed({"data.xml": catalogue(article("A", names)), **{f"{n}.png": c for n, c in files.items()}})


def is_stored(pool, content):
    return content_of(pool.store, media_key(sha256(content).hexdigest())) == content


def test_each_kind_goes_when_its_days_have_passed(pool, acme):
    first = acme.publish(catalogue(article("A", gtin=WRONG_GTIN), article("B")))
    acme.reject(acme.submit(catalogue(article("A", text="No", gtin=WRONG_GTIN), article("B"))))
    acme.submit("<broken")
    acme.publish(catalogue(article("A", text="Renamed"), article("B")))
    outbox.send_due(pool)
    mails = rows(pool, "mails")

    let_pass(pool, days=89)
    assert pruning.prune(pool) == ({}, True)
    let_pass(pool, days=2)
    rejected = {"reports": 2, "versions": 2, "traces": 1, "sources": 1, "findings": 1}
    assert pruning.prune(pool) == (rejected | {"mails": mails}, True)
    let_pass(pool, days=638)
    assert pruning.prune(pool) == ({}, True)
    let_pass(pool, days=2)
    replaced = {"reports": 2, "versions": 2, "traces": 1, "findings": 1, "uploads": 3}
    assert pruning.prune(pool) == (replaced, True)

    assert rows(pool, "versions") == rows(pool, "records") == 4
    assert not pool.store.find(upload_key(first.file_key))
    assert pool.store.find(get_setup(pool, COMMAND_LINE, "acme", "default").sample.file)
    assert pruning.prune(pool) == ({}, True)


def test_open_provisions_and_unsent_mail_stay(pool, acme):
    acme.publish(with_pictures(a=RED))
    staged, queued = acme.submit(with_pictures(a=BLUE)), acme.upload(update(article("B")))
    acme.upload(update(article("C")))
    mails = rows(pool, "mails")

    prune_all(pool)

    assert (rows(pool, "mails"), is_stored(pool, RED), is_stored(pool, BLUE)) == (mails, True, True)
    assert acme.approve(staged).state == "published"
    assert counts(acme.settle(queued), "article") == {"new": 1}


def test_a_picture_goes_with_the_last_version_of_any_supplier_that_names_it(pool, acme, rival):
    acme.publish(with_pictures(a=RED))
    rival.publish(with_pictures(a=RED))
    acme.publish(with_pictures(a=BLUE))
    prune_all(pool)
    assert is_stored(pool, RED)

    rival.publish(with_pictures(a=BLUE))
    pruning.prune(pool)
    assert is_stored(pool, RED)
    prune_all(pool)
    assert (is_stored(pool, RED), is_stored(pool, BLUE)) == (False, True)


def test_pictures_whose_names_differ_in_case_both_stay(pool, acme):
    acme.publish(with_pictures(a=RED, A=BLUE))
    prune_all(pool)
    assert is_stored(pool, RED) and is_stored(pool, BLUE)


def test_a_picture_stays_that_a_run_has_stored_and_not_yet_named(pool, acme, monkeypatch):
    acme.reject(acme.submit(with_pictures(a=RED)))
    let_pass(pool, days=91)
    finish, outcomes = pipeline.Writer.finish, []

    def prune_and_finish(writer):
        outcomes.append(pruning.prune(pool)[1])
        return finish(writer)

    monkeypatch.setattr(pipeline.Writer, "finish", prune_and_finish)
    acme.publish(with_pictures(a=RED))
    assert is_stored(pool, RED) and not outcomes[0]


def test_a_failed_provision_leaves_no_picture_and_a_file_of_another_pool_stays(pool, acme, monkeypatch):
    pool.store.put(media_key(sha256(BLUE).hexdigest()), BLUE)
    monkeypatch.setattr(pipeline, "stage_files", None)
    assert acme.submit(with_pictures(a=RED)).state == "failed" and is_stored(pool, RED)
    pruning.prune(pool)
    assert (is_stored(pool, RED), is_stored(pool, BLUE)) == (False, True)


def test_an_open_restore_keeps_what_it_reverses(pool, acme, rival):
    acme.publish(catalogue(article("A", text="First")))
    mistake = acme.publish(catalogue(article("A", text="Second")))
    acme.publish(update(article("B")))
    other = rival.publish(catalogue(article("R")))
    restore = intake.restore(pool, COMMAND_LINE, mistake.id)

    prune_all(pool)

    acme.approve(acme.settle(restore))
    assert acme.articles()["A"]["texts"]["en"]["short"] == "First"
    with pytest.raises(Pruned, match="cannot be restored"):
        rival.restore(other)
    prune_all(pool)
    assert rows(pool, "versions") == rows(pool, "records")


def test_a_round_that_breaks_off_is_finished_by_the_next(pool, acme, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    for name in ("First", "Second", "Third"):
        acme.publish(catalogue(*(article(number, text=name) for number in "ABC")))
    deletes = [history.delete] * 9

    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(history, "delete", lambda *given, **names: deletes.pop()(*given, **names))
        prune_all(pool)

    late = Follower(pool)
    late.catch_up()
    assert late.copy == master(pool, late.actor) and rows(pool, "versions") > 6
    pruning.prune(pool)
    assert [rows(pool, table) for table in ("versions", "traces", "sources")] == [6, 3, 1]


def test_a_new_reader_is_not_overtaken_by_the_horizon(pool, acme, configure):
    configure(keep_history_days=10)
    behind = Follower(pool)
    behind.catch_up()
    for name in ("First", "Second", "Third"):
        acme.publish(catalogue(article("A", text=name), article("B")))
        let_pass(pool, days=4)
    pruning.prune(pool)
    with pytest.raises(CursorGone, match="no longer kept"):
        behind.read()

    slow = Follower(pool, "A slow shop")
    slow.read(limit=1)
    acme.publish(catalogue(article("A", text="Fourth")))
    let_pass(pool, days=4)
    assert pruning.prune(pool)[0]["reports"] == 1
    slow.catch_up()
    assert slow.copy == master(pool, slow.actor)


def test_polling_and_scheduled_exports_need_no_history(pool, acme, start_server, monkeypatch):
    shop = FileFollower(pool, start_server("ftp"))
    poller = Poller(pool, shop.actor)
    acme.publish(catalogue(article("A"), article("B")))
    shop.follow()
    poller.catch_up()
    acme.publish(catalogue(article("A", text="Second")))
    acme.publish(catalogue(article("A", text="Third"), article("C")))
    monkeypatch.setattr(pruning, "_ago", lambda days: now())

    assert pruning.prune(pool)[0]["reports"] == 3

    poller.catch_up()
    assert shop.is_exact(acme) and poller.copy == master(pool, shop.actor)


def test_one_process_prunes_once_a_day_and_sooner_if_files_were_in_use(pool, acme):
    def due_in():
        with pool.engine.connect() as connection:
            return round(connection.scalar(text("SELECT due_at - now() FROM prunings")) / timedelta(hours=1))

    with lease(pool, PRUNING_LOCK, 1):
        assert pruning.unattended(pool) == []
        with pytest.raises(Conflict, match="Another process"):
            pruning.prune(pool)
    acme.reject(acme.submit(with_pictures(a=RED)))
    let_pass(pool, days=91)
    with pool.connect() as backup:
        backup.execute("SELECT pg_advisory_xact_lock_shared(%s, 0)", [FILES_LOCK])
        run_due(pool, "pruning")
    assert (due_in(), is_stored(pool, RED)) == (1, True)
    pruning.prune(pool)
    assert (due_in(), is_stored(pool, RED), pruning.unattended(pool)) == (24, False, [])
