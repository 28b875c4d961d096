import multiprocessing
import threading

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.outbound import transfers
from datapool.provisions import fetching
from datapool.service import jobs

CHANNEL = (COMMAND_LINE, "acme", "default")


@pytest.mark.parametrize(("signal", "tries"), [("terminate", 0), ("kill", 1)])
def test_a_stop_costs_a_scheduled_run_no_try_and_a_crash_does(
    pool, acme, start_server, configure, monkeypatch, signal, tries
):
    def never_end(*_):
        under_way.set()
        threading.Event().wait()

    server, under_way = start_server("ftp"), multiprocessing.Event()
    (server.folder / "a.xml").write_text("<BMECAT/>")
    fetching.save_import(pool, *CHANNEL, server.form("a.xml"))
    fetching.fetch_now(pool, *CHANNEL)
    # That runs as each block is about to be written.
    monkeypatch.setattr(transfers, "_require_within_limit", never_end)
    configure(grace_seconds=0)
    worker = multiprocessing.get_context("fork").Process(target=jobs.run_worker, args=(pool, "schedules"))
    worker.start()
    try:
        assert under_way.wait(60)
    finally:
        getattr(worker, signal)()
        worker.join()

    schedule = fetching.get_import(pool, *CHANNEL).schedule
    assert (schedule.attempts, schedule.failures, schedule.is_due) == (tries, 0, True)
