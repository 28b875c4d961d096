"""`datapool serve` and `datapool demo` as real processes."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from ftplib import FTP
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from datapool.accounts.actors import COMMAND_LINE
from datapool.database import now
from datapool.provisions import fetching, queries, review
from datapool.provisions.models import SUBJECTS
from datapool.reports import outbox
from tests.catalogues import article, catalogue
from tests.service.serving import eventually, started
from tests.webhooks.receiving import Subscriber


def test_the_pool_finds_work_that_redis_lost_and_replaces_dead_workers(acme, pool, free_ports):
    provision = acme.upload(catalogue(article("A")))
    pool.redis.flushdb()

    def is_now(state):
        return lambda: queries.get_provision(pool, COMMAND_LINE, provision.id).state == state

    with started("serve", pool.settings.home, free_ports) as (server, _):
        eventually(is_now("staged"))
        eventually(lambda: outbox.mailbox(pool, COMMAND_LINE))
        for child in server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()

        review.approve(pool, COMMAND_LINE, provision.id, None, now() + timedelta(seconds=1), SUBJECTS)

        eventually(is_now("published"))
        children = server.children(recursive=True)
    assert psutil.wait_procs(children, timeout=10)[1] == []


def test_the_pool_finds_due_schedules_and_webhooks(acme, pool, free_ports, start_server, certificate):
    server = start_server("https")
    server.routes["/a.xml"] = lambda request: request.answer(200, b"<a/>")
    shop = Subscriber(pool, server)
    acme.publish(catalogue(article("A")))
    fetching.save_import(pool, COMMAND_LINE, "acme", "default", server.form("a.xml"))
    fetching.fetch_now(pool, COMMAND_LINE, "acme", "default")
    pool.redis.flushdb()

    trust = {"DATAPOOL_ALLOWED_NETWORKS": "127.0.0.1", "DATAPOOL_TRUSTED_CERTIFICATES": str(certificate)}
    with started("serve", pool.settings.home, free_ports | trust):
        eventually(lambda: len(shop.taken) == 2)
        eventually(lambda: fetching.get_import(pool, COMMAND_LINE, "acme", "default").provision_id)


def test_the_demo_serves_published_catalogues_and_stops_its_servers(tmp_path, free_ports):
    with started("demo", tmp_path, free_ports) as (_, welcome):
        token, url = re.search(r"Bearer (\w+)'.*?'(http://127\.0\.0\.1:\S+)'", welcome, re.DOTALL).groups()
        reply = build_opener(ProxyHandler({})).open(
            Request(url, headers={"Authorization": f"Bearer {token}"})
        )

        drop = urlsplit(re.search(r"ftp://\S+", welcome)[0])
        with FTP() as ftp:
            ftp.connect(drop.hostname, drop.port)
            ftp.login(drop.username, drop.password)
            assert "latest.html" in ftp.nlst("reports")

        assert "breaker" in json.load(reply)["items"][0]["texts"]["en"]["short"]
    assert not list(tmp_path.rglob("postmaster.pid"))


def test_a_busy_drop_port_is_named(pool, free_ports):
    environment = os.environ | free_ports | {"DATAPOOL_HOME": str(pool.settings.home)}
    with socket.create_server(("127.0.0.1", int(free_ports["DATAPOOL_SFTP_PORT"]))):
        command = [Path(sys.executable).with_name("datapool"), "serve"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "Choose another DATAPOOL_SFTP_PORT" in done.stderr
