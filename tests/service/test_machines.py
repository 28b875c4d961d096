"""Services with homes of their own, which share only PostgreSQL, Redis and the file store."""

import json
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest
from msgspec.structs import replace
from sqlalchemy import func, select

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.accounts.models import AuditEvent
from datapool.drop import keys
from datapool.errors import StoreError
from datapool.provisions import fetching, processing, queries
from datapool.provisions.models import Provision
from datapool.provisions.preferences import allow_automatic_publishing
from datapool.service import serve
from datapool.settings import Settings
from tests.catalogues import article, catalogue, media, update
from tests.parcels import packed, parameters, picture
from tests.service.serving import eventually
from tests.support import Supplier

AUTOMATICALLY = parameters(PublishMethod="AutoAcceptStagingData", ErrorThresholdPercentage="0")


def call(url, token, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/octet-stream"}
    with build_opener(ProxyHandler({})).open(Request(url, body, headers), timeout=60) as response:
        return response.read()


def ask(pool, query):
    with pool.transaction() as session:
        return session.execute(query).all()


def test_fifty_suppliers_at_once_on_two_of_each_service(pool, start, bucket, start_server, certificate):
    suppliers = [Supplier(pool, f"s{number}") for number in range(50)]
    token, pictures = {}, {}
    for number, supplier in enumerate(suppliers):
        allow_automatic_publishing(pool, Actor("a reviewer", "reviewer", supplier.id), supplier.code, True)
        token[supplier] = tokens.add_token(pool, COMMAND_LINE, supplier=supplier.code)
        pictures[supplier] = picture((number, 0, 0), (8, 8))

    key = {"secret_key": "shared"}
    pool.settings = replace(pool.settings, **key)
    remote, fetches, fetchers = start_server("https"), Counter(), [f"f{number}" for number in range(6)]

    def slowly(request):
        fetches[request.path] += 1
        time.sleep(2.5)  # So that each scheduler sweeps while it is under way.
        request.answer(200, catalogue(article("A")).encode())

    for code in fetchers:
        remote.routes[f"/{code}"] = slowly
        fetching.save_import(pool, COMMAND_LINE, Supplier(pool, code).code, "default", remote.form(code))
        fetching.fetch_now(pool, COMMAND_LINE, code, "default")
    pool.redis.flushdb()

    shared = bucket | key | {"allowed_networks": "127.0.0.1", "trusted_certificates": certificate}
    machines = [start(command, **shared) for command in ("web", "worker", "scheduler") for _ in range(2)]
    eventually(lambda: all(machine.is_healthy() for machine in machines))
    first, second = (f"{web.url}/api/v1" for web in machines[:2])

    def deliver(supplier):
        files = {"data.xml": catalogue(article("A", media("a.png"))), "a.png": pictures[supplier]}
        later = {"data.xml": update(article("A", media("a.png"), text="Later"))}
        return [
            json.loads(call(f"{web}/provisions", token[supplier], packed(sent | automatic)))["id"]
            for web, sent in ((first, files), (second, later))
        ]

    automatic = {"parameters.xml": AUTOMATICALLY}
    with ThreadPoolExecutor(len(suppliers)) as threads:
        lanes = list(threads.map(deliver, suppliers))
    states = select(Provision.state, func.count()).group_by(Provision.state)

    def resting():
        counted = dict(ask(pool, states))
        return sum(counted.values()) >= 100 + len(fetchers) and not {"queued", "processing", "approved"} & {
            *counted
        }

    eventually(resting, seconds=240)
    assert dict(ask(pool, states)) == {"published": 100, "staged": len(fetchers)}

    events = ask(pool, select(AuditEvent.provision_id, AuditEvent.action).order_by(AuditEvent.id))
    for supplier, lane in zip(suppliers, lanes, strict=True):
        steps = [tuple(event) for event in events if event.provision_id in lane and event.action != "queued"]
        assert steps == [
            (one, step) for one in lane for step in ("processing", "staged", "approved", "published")
        ]
        [product] = json.loads(call(f"{second}/products", token[supplier]))["items"]
        assert product["texts"]["en"]["short"] == "Later"
        stored = product["media"][0]["stored"]
        assert call(stored["url"], token[supplier]) == pictures[supplier]
    assert stored["thumbnail_url"].startswith(second)
    assert call(stored["thumbnail_url"], token[supplier]).startswith(b"RIFF")
    assert fetches == {f"/{code}": 1 for code in fetchers}

    for machine in machines:
        machine.process.terminate()
    for machine in machines:
        assert (machine.ended(), machine.health().exit_code) == (0, 1)
        assert "WARNING" not in machine.output and "Traceback" not in machine.output
        assert [path.name for path in machine.home.rglob("*") if path.is_file()] == ["output"]


def test_a_service_with_another_store_or_secret_does_not_start(pool, start, acme, tmp_path):
    store = {"store_folder": tmp_path / "store"}
    drops = [start("drop", **store) for _ in range(2)]
    eventually(lambda: all(drop.is_healthy() for drop in drops))
    own = Settings(home=tmp_path / "own")
    keys.host_keys(own)
    other_certificate = {
        "ftp_certificate": keys.certificate_path(own),
        "ftp_key": own.home / "keys/ftp-key.pem",
    }

    refused = {
        "is not this database's file store": start("worker"),
        "different DATAPOOL_SECRET_KEY": start("web", **store, secret_key="another"),
        "different DATAPOOL_FTP_CERTIFICATE": start("drop", **store, **other_certificate),
        "different DATAPOOL_SFTP_HOST_KEY": start(
            "drop", **store, sftp_host_key=own.home / "keys/sftp-host-keys"
        ),
    }
    for reason, machine in refused.items():
        assert machine.ended() == 1 and reason in machine.output
    with pytest.raises(StoreError, match="not this database's file store"):
        acme.upload(catalogue(article("A")))

    for drop in drops:
        drop.process.terminate()
        assert drop.ended() == 0
    eventually(start("scheduler", **store, secret_key="another").is_healthy)


def test_a_run_that_a_stop_cuts_short_is_not_held_against_the_file(pool, start, acme, monkeypatch):
    provision = acme.upload(catalogue(article("A")))

    def fresh():
        return queries.get_provision(pool, COMMAND_LINE, provision.id)

    with monkeypatch.context() as slow:
        slow.setattr(processing, "stage", lambda *_: time.sleep(60))
        worker = start("worker", store_folder=pool.settings.home, grace_seconds=2)
    eventually(lambda: fresh().state == "processing")
    children = psutil.Process(worker.process.pid).children(recursive=True)
    worker.process.terminate()

    assert worker.ended() == 0 and "Traceback" not in worker.output
    assert not any(child.is_running() for child in children)
    assert (fresh().attempts, acme.settle(provision).state) == (0, "staged")


def test_serve_starts_its_embedded_servers_again(start, tmp_path, monkeypatch):
    monkeypatch.setattr(serve, "BEAT_SECONDS", 0.1)
    server = start("serve", home=tmp_path, database_url="", redis_url="")
    eventually(server.is_healthy)

    def pids():
        """Of the two servers, without PostgreSQL's own children."""
        own = {str(tmp_path / "servers" / name) for name in ("postgresql", "valkey")}
        found = {
            one.pid: one.info["ppid"]
            for one in psutil.process_iter(["cwd", "ppid"])
            if one.info["cwd"] in own
        }
        return {pid for pid, parent in found.items() if parent not in found}

    for pid in (killed := pids()):
        os.kill(pid, signal.SIGKILL)

    def answers():
        try:
            return call(f"{server.url}/healthz", "") and server.is_healthy()
        except HTTPError:
            return False

    eventually(answers)
    assert len(killed) == len(pids() - killed) == 2
    server.process.terminate()
    assert server.ended() == 0 and not pids()
