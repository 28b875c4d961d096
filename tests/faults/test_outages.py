"""An outage is not the file's fault, however often it comes."""

import multiprocessing
import os
import shutil
import signal
import ssl
import tempfile
from contextlib import closing

import psycopg
import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import Conflict, Outage
from datapool.outages import is_outage
from datapool.parallel import in_order
from datapool.provisions import intake, lane, queries, review
from datapool.provisions.processing import MAX_ATTEMPTS
from datapool.scratch import scratch_folder
from datapool.service.follow import has_workers
from datapool.service.jobs import run_worker
from datapool.storage.identity import claim_store
from datapool.storage.uploads import Upload
from datapool.webhooks import sending
from tests.catalogues import article, catalogue
from tests.faults.traps import TableTrap, connections_end
from tests.service.serving import eventually
from tests.support import disk_is_full, let_the_pause_pass
from tests.webhooks.receiving import Subscriber

ONE = catalogue(article("A"))
FORK = multiprocessing.get_context("fork")


def meet(fault, supplier, provision):
    with pytest.raises(Exception) as raised:
        lane.advance(supplier.pool, supplier.id, lambda _: fault(supplier.pool))
    assert is_outage(raised.value)
    return queries.get_provision(supplier.pool, COMMAND_LINE, provision.id)


@pytest.mark.parametrize("fault", [disk_is_full, connections_end])
def test_outages_do_not_use_up_a_provisions_tries(acme, fault):
    provision = acme.upload(ONE)
    for _ in range(MAX_ATTEMPTS + 1):
        assert meet(fault, acme, provision).is_stalled
        let_the_pause_pass(acme.pool)

    assert acme.settle(provision).state == "staged"


def test_a_stalled_provision_pauses_and_can_be_withdrawn(acme, pool):
    provision, later = acme.upload(ONE), acme.upload(ONE)

    def try_to_withdraw(pool):
        with pytest.raises(Conflict):
            review.withdraw(pool, COMMAND_LINE, provision.id)
        disk_is_full()

    meet(try_to_withdraw, acme, provision)
    assert not lane.is_due(pool, acme.id)

    review.withdraw(pool, COMMAND_LINE, provision.id)

    assert acme.settle(later).state == "staged"


def test_a_provision_still_supersedes_after_an_outage(acme, pool):
    acme.configure(supersede=True)
    first, second = acme.submit(ONE), acme.upload(ONE)
    worker = FORK.Process(target=lane.advance, args=(pool, acme.id))
    with closing(TableTrap(pool, "audit_log")) as trap:
        worker.start()
        eventually(trap.is_sprung)
        connections_end(pool)
    worker.join()

    assert (acme.settle(second).state, acme.settle(first).reason) == ("staged", "superseded")


def test_a_forked_batch_tells_an_outage_from_a_mistake():
    def too_large(*_):
        raise psycopg.errors.ProgramLimitExceeded

    for work, expected in ((disk_is_full, True), (too_large, False)):
        with pytest.raises((OSError, RuntimeError)) as raised:
            list(in_order(work, [1, 2], cores=2))
        assert is_outage(raised.value) == expected


def test_an_outage_is_not_held_against_a_webhook(acme, pool, start_server, monkeypatch):
    shop = Subscriber(pool, start_server("https"))
    acme.publish(ONE)
    with monkeypatch.context() as patched, pytest.raises(OSError):
        patched.setattr(sending, "snapshot", disk_is_full)
        sending.send_due(pool, shop.id)

    assert (shop.webhook.failures, sending.unattended(pool)) == (0, [shop.id])


def test_a_killed_workers_statement_does_not_keep_the_lane(acme, pool):
    provision = acme.submit(ONE)
    review.approve(pool, COMMAND_LINE, provision.id, None, ticking=("statistics", "reviews"))
    worker = FORK.Process(target=lane.advance, args=(pool, acme.id))
    with closing(TableTrap(pool, "records")) as trap:
        worker.start()
        eventually(trap.is_sprung)
        worker.kill()
        worker.join()

        eventually(lambda: acme.id in lane.unattended_lanes(pool), 30)


def test_a_worker_is_listed_again_after_redis_is_emptied(acme, pool):
    (worker := FORK.Process(target=run_worker, args=(pool, "lanes"))).start()
    try:
        eventually(lambda: has_workers(pool))
        pool.redis.flushdb()
        acme.upload(ONE)

        eventually(lambda: has_workers(pool))
        # Killed in the middle of a statement, it would leave that to meet the next test's emptying.
        eventually(lambda: not lane.is_due(pool, acme.id))
    finally:
        worker.kill()
        worker.join()


def test_no_room_for_a_scratch_folder_is_an_outage(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(os, "write", disk_is_full)
    with pytest.raises(Outage), scratch_folder():
        pass


def test_only_a_killed_process_loses_its_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def die_unpacking():
        with scratch_folder() as folder:
            (folder / "left").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    with scratch_folder() as busy:
        (busy / "in-use").touch()
        (killed := FORK.Process(target=die_unpacking)).start()
        killed.join()
        assert {path.name for path in tmp_path.glob("*/*")} == {"left", "in-use"}

        with scratch_folder():
            assert [path.name for path in tmp_path.glob("*/*")] == ["in-use"]
    assert not list(tmp_path.iterdir())


def test_a_store_that_is_not_mounted_takes_no_upload_and_fails_no_provision(acme, configure, tmp_path):
    configure(store_folder=(store := tmp_path / "store"))
    claim_store(acme.pool)
    provision = acme.upload(ONE)

    store.rename(tmp_path / "away")
    with pytest.raises(Outage), closing(Upload(acme.pool.settings)) as upload:
        intake.submit(acme.pool, COMMAND_LINE, "acme", upload, "a.xml")
    with pytest.raises(Outage):
        lane.advance(acme.pool, acme.id)
    shutil.rmtree(store)
    (tmp_path / "away").rename(store)

    assert acme.settle(provision).state == "staged"


def test_another_servers_broken_tls_is_no_outage():
    assert not is_outage(ssl.SSLSyscallError(ssl.SSL_ERROR_SYSCALL, "Some I/O error occurred"))
