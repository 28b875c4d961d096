"""Scheduled imports, and through them what all schedules share."""

import threading
from datetime import timedelta

import pytest
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.models import Channel
from datapool.database import now
from datapool.outbound import scheduler, transfers
from datapool.outbound.models import Schedule
from datapool.provisions import fetching, intake, suspension
from datapool.provisions.models import Mail, Provision
from datapool.provisions.notices import send_notice
from datapool.service.jobs import CREWS
from tests.catalogues import article, catalogue
from tests.faults.traps import connections_end
from tests.remotes import HOST_KEY, run_due
from tests.service.serving import eventually
from tests.support import disk_is_full

CHANNEL = (COMMAND_LINE, "acme", "default")


@pytest.fixture
def server(pool, acme, start_server):
    server = start_server("sftp")
    (server.folder / "a.xml").write_text(catalogue(article("A")))
    fetching.save_import(pool, *CHANNEL, server.form("a.xml"))
    return server


def schedule(pool):
    return fetching.get_import(pool, *CHANNEL).schedule


def rows(pool, table):
    with pool.transaction() as session:
        return session.query(table).order_by(table.id).all()


def change(pool, table, **values):
    with pool.transaction() as session:
        session.execute(update(table).values(**values))


def let_time_pass(pool):
    change(pool, Schedule, due_at=now())
    run_due(pool)
    return schedule(pool)


def run_as(pool, work):
    job = fetching.JOB._replace(run=lambda *_: work())
    scheduler.run(pool, schedule(pool).id, [job], send_notice)


def test_a_file_is_fetched_when_it_is_due_and_only_a_changed_one_is_a_provision(pool, acme, server):
    run_due(pool)
    assert (rows(pool, Provision), f"{schedule(pool).due_at:%H:%M}") == ([], "06:00")

    after = let_time_pass(pool)
    [provision] = rows(pool, Provision)
    assert after.outcome == f"Fetched a.xml as provision {provision.id}."
    assert after.remote.fingerprint == HOST_KEY.get_fingerprint()
    assert acme.settle(provision).state == "staged"

    assert let_time_pass(pool).outcome == f"The file has not changed since provision {provision.id}."
    for number in "BA":
        (server.folder / "a.xml").write_text(catalogue(article(number)))
        let_time_pass(pool)
    fetching.fetch_now(pool, *CHANNEL, even_unchanged=True)
    run_due(pool)
    assert len(rows(pool, Provision)) == 4


def test_a_run_that_dies_after_the_intake_is_picked_up_and_doubles_nothing(pool, server, monkeypatch):
    def submit_and_die(*arguments, submit=intake.submit):
        submit(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(intake, "submit", submit_and_die)
        let_time_pass(pool)
    while not scheduler.unattended(pool):
        pass  # Until PostgreSQL has seen the connection close.
    run_due(pool)
    [provision] = rows(pool, Provision)
    assert schedule(pool).outcome == f"Fetched a.xml as provision {provision.id}."


def test_a_run_that_keeps_dying_counts_as_a_failure(pool, server):
    change(pool, Schedule, attempts=scheduler.MAX_ATTEMPTS)
    assert "broke off 3 times" in let_time_pass(pool).outcome


@pytest.mark.parametrize("fault", ["disk", "database"])
def test_an_outage_uses_up_neither_a_schedules_tries_nor_its_retries(pool, server, monkeypatch, fault):
    def lose_the_lease(*_):
        connections_end(pool)
        return "Done."

    fetching.fetch_now(pool, *CHANNEL)
    due_at = schedule(pool).due_at
    for _ in range(scheduler.MAX_ATTEMPTS + 1):
        with monkeypatch.context() as patch, pytest.raises((OSError, OperationalError)):
            # That runs as each block is about to be written.
            patch.setattr(transfers, "_require_within_limit", disk_is_full)
            run_due(pool) if fault == "disk" else run_as(pool, lose_the_lease)
        after = schedule(pool)
        assert (after.attempts, after.failures, after.due_at) == (0, 0, due_at)
        assert scheduler.unattended(pool) == []
        change(pool, Schedule, ended_at=now() - scheduler.PAUSE_AFTER_OUTAGE)
        eventually(lambda: scheduler.unattended(pool))

    run_due(pool)
    assert schedule(pool).outcome.startswith("Fetched") and rows(pool, Mail) == []


def test_a_running_schedule_is_not_started_again_and_keeps_what_is_changed_meanwhile(pool, server):
    def meanwhile():
        assert scheduler.unattended(pool) == []
        run_as(pool, lambda: pytest.fail("It ran twice."))
        fetching.save_import(pool, *CHANNEL, server.form("b.xml"))
        fetching.fetch_now(pool, *CHANNEL)
        return "Done."

    fetching.fetch_now(pool, *CHANNEL)
    run_as(pool, meanwhile)
    after = schedule(pool)
    assert (after.outcome, after.remote.address, after.is_due) == ("Done.", server.url("b.xml"), True)


def test_one_company_takes_only_two_threads(pool, acme, rival, server):
    with pool.transaction() as session:
        session.add_all(Channel(supplier_id=acme.id, name=name) for name in "bc")
    for code, name in (("acme", "b"), ("acme", "c"), ("rival", "default")):
        fetching.save_import(pool, COMMAND_LINE, code, name, server.form("a.xml"))
        fetching.fetch_now(pool, COMMAND_LINE, code, name)
    fetching.fetch_now(pool, *CHANNEL)
    _, b, c, rivals = (one.id for one in rows(pool, Schedule))
    assert scheduler.unattended(pool) == [b, c, rivals]
    run_as(pool, lambda: str(scheduler.unattended(pool)))
    assert schedule(pool).outcome == str([b, rivals])


def test_failures_are_retried_and_mailed_once(pool, server):
    fetching.save_import(pool, *CHANNEL, server.form("b.xml", cron="0 0 29 2 *"))
    waits = [round((let_time_pass(pool).due_at - now()) / timedelta(minutes=1)) for _ in range(5)]
    assert waits[:4] == [5, 15, 60, 240]
    assert f"{schedule(pool).due_at:%m-%d}" == "02-29"
    [mail] = rows(pool, Mail)
    assert mail.recipients == ["data@acme.example"]
    assert "No such file" in mail.text and "/suppliers/acme/channels/default/fetching" in mail.text

    (server.folder / "b.xml").write_text("<a/>")
    assert let_time_pass(pool).failures == 0


def test_a_paused_schedule_runs_only_when_asked(pool, server):
    fetching.save_import(pool, *CHANNEL, server.form("a.xml", paused=True))
    assert schedule(pool).due_at is None
    fetching.fetch_now(pool, *CHANNEL)
    run_due(pool)
    assert (len(rows(pool, Provision)), schedule(pool).due_at) == (1, None)


def test_a_suspended_supplier_and_a_deleted_channel_fetch_nothing(pool, server):
    suspension.suspend(pool, COMMAND_LINE, "acme")
    assert let_time_pass(pool).ended_at is None
    suspension.resume(pool, COMMAND_LINE, "acme")
    change(pool, Channel, deleted_at=now())
    run_due(pool)
    assert (server.requests, rows(pool, Schedule)) == ([], [])


def test_a_slow_remote_holds_up_no_other_schedule(pool, acme, rival, start_server):
    server, released, done = start_server("https"), threading.Event(), threading.Semaphore(0)
    server.routes["/acme"] = lambda reply: released.wait(20) and reply.answer(200, b"slow")
    server.routes["/rival"] = lambda reply: reply.answer(200, b"quick")
    for code in ("acme", "rival"):
        fetching.save_import(pool, COMMAND_LINE, code, "default", server.form(code))
        fetching.fetch_now(pool, COMMAND_LINE, code, "default")

    CREWS["schedules"].start(pool, when_done=done.release)
    assert done.acquire(timeout=20)
    assert [provision.file_name for provision in rows(pool, Provision)] == ["rival"]
    released.set()
    assert done.acquire(timeout=20)
