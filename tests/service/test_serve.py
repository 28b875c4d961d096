"""`datapool serve` and `datapool demo` as real processes."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from datapool.accounts.actors import COMMAND_LINE
from datapool.database import now
from datapool.provisions import queries, review
from datapool.provisions.models import SUBJECTS
from datapool.reports import outbox
from tests.catalogues import article, catalogue


@contextmanager
def started(command, home, port):
    """Yields the process and what it has printed."""
    environment = os.environ | {"DATAPOOL_HOME": str(home), "DATAPOOL_PORT": str(port)}
    datapool = Path(sys.executable).with_name("datapool")
    with subprocess.Popen([datapool, command], env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += (line := process.stdout.readline())
                assert line, "it ended before it served"
            yield psutil.Process(process.pid), printed
        finally:
            process.terminate()
    assert process.returncode == 0


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_pool_finds_work_that_redis_lost_and_replaces_dead_workers(acme, pool, free_port):
    provision = acme.upload(catalogue(article("A")))
    pool.redis.flushdb()

    def is_now(state):
        return lambda: queries.get_provision(pool, COMMAND_LINE, provision.id).state == state

    with started("serve", pool.settings.home, free_port) as (server, _):
        eventually(is_now("staged"))
        eventually(lambda: outbox.mailbox(pool, COMMAND_LINE))
        for child in server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()

        review.approve(pool, COMMAND_LINE, provision.id, None, now() + timedelta(seconds=1), SUBJECTS)

        eventually(is_now("published"))
        children = server.children(recursive=True)
    assert psutil.wait_procs(children, timeout=10)[1] == []


def test_the_demo_serves_published_catalogues_and_stops_its_servers(tmp_path, free_port):
    with started("demo", tmp_path, free_port) as (_, welcome):
        token, url = re.search(r"Bearer (\w+)'.*?'(http://127\.0\.0\.1:\S+)'", welcome, re.DOTALL).groups()
        reply = build_opener(ProxyHandler({})).open(
            Request(url, headers={"Authorization": f"Bearer {token}"})
        )

        assert "breaker" in json.load(reply)["items"][0]["texts"]["en"]["short"]
    assert not list(tmp_path.rglob("postmaster.pid"))
