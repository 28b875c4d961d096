"""The change feed and the JSON Lines export on the large pool, over HTTP, for one client."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from typing import LiteralString

from benchmarks.running_pool import RunningPool, resident_bytes
from datapool.accounts import companies, tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers.grants import set_grant
from datapool.web.api.changes import MAX_LIMIT

BLOCK = 1 << 20
ROUNDS = 15

_VERSIONS: LiteralString = "SELECT document, restricted FROM versions ORDER BY run_id, record_id"
_MASTER: LiteralString = """
    SELECT document, restricted FROM records r JOIN versions v ON (v.run_id, v.record_id) = (r.run_id, r.id)
    ORDER BY r.id
"""
# The made-up files come without pictures, and writing a stored file's addresses is part of the work.
_STORE_FILES: LiteralString = r"""
    UPDATE versions SET change = 'changed', changed_fields = '{media}', document = regexp_replace(
        document, '("code":"MD..")}',
        '\1,"stored":{"sha256":"' || repeat('5a', 32) || '","type":"image/png","size":1234}}', 'g'
    )
    WHERE kind = 'product'
"""


class Reader:
    """A consumer that takes the bytes without parsing them."""

    def __init__(self, running: RunningPool, name: str) -> None:
        self.running, self.token = running, tokens.add_token(running.pool, COMMAND_LINE, consumer=name)
        # Of every page of the feed.
        self.cursors: list[str] = []

    def get(self, path: str) -> Iterator[bytes]:
        with closing(HTTPConnection("127.0.0.1", self.running.pool.settings.port)) as connection:
            connection.request("GET", f"/api/v1/{path}", headers={"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            assert response.status == 200, response.read()
            while block := response.read(BLOCK):
                yield block

    def feed(self) -> Iterator[bytes]:
        self.cursors = [""]
        while True:
            tail = b""
            for block in self.get(f"changes?limit={MAX_LIMIT}{self.cursors[-1]}"):
                tail = tail[-200:] + block[-200:]
                yield block
            page = json.loads(b"{" + tail[tail.rindex(b'"next_cursor"') :])
            if not page["has_more"]:
                return
            self.cursors.append(f"&cursor={page['next_cursor']}")

    def export(self) -> Iterator[bytes]:
        return self.get("export?format=jsonl")


def time_feed(running: RunningPool) -> None:
    """It leaves every product with stored files, so it comes last."""
    plain, granted = Reader(running, "without grants"), Reader(running, "with grants")
    actor = tokens.actor_by_token(running.pool, granted.token)
    assert actor and actor.consumer_id
    for supplier in companies.list_suppliers(running.pool, COMMAND_LINE):
        set_grant(running.pool, COMMAND_LINE, supplier.code, actor.consumer_id, prices=True, extra=True)

    print(
        "\n| All of MASTER | Records a second | Bytes a record | Most growth of a process | The bare query |"
    )
    print("|---|---|---|---|---|")
    _time_all(running, "Feed", plain.feed, _VERSIONS)
    _time_all(running, "JSON Lines", plain.export, _MASTER)
    _time_all(running, "Feed, after grants", granted.feed, _MASTER)
    _time_all(running, "JSON Lines, with grants", granted.export, _MASTER)
    with running.pool.connect() as connection:
        connection.execute(_STORE_FILES)
    running.settle()
    _time_all(running, "Feed, after grants, all media stored", granted.feed, _MASTER)
    _time_all(running, "JSON Lines, with grants, all media stored", granted.export, _MASTER)

    print("\n| A page of 100 changes | Median |\n|---|---|")
    for name, reader, query in (
        ("The first", plain, ""),
        ("Among the last", plain, plain.cursors[-1]),
        ("Among the last, after grants", granted, granted.cursors[-1]),
        ("For a field that none has changed", plain, "&kind=product&changed=brand"),
        ("For a supplier that has none", plain, "&supplier=nobody"),
    ):
        times = [_seconds(reader.get(f"changes?limit=100{query}")) for _ in range(ROUNDS)]
        print(f"| {name} | {1000 * statistics.median(times):.1f} ms |", flush=True)


def _time_all(
    running: RunningPool, name: str, read: Callable[[], Iterator[bytes]], bare: LiteralString
) -> None:
    processes = running.server.children(recursive=True)
    before, growth, size, started = list(map(resident_bytes, processes)), 0, 0, time.perf_counter()
    for count, block in enumerate(read()):
        size += len(block)
        if count % 50 == 0:
            growth = max(
                growth, *(resident_bytes(one) - was for one, was in zip(processes, before, strict=True))
            )
    seconds = time.perf_counter() - started
    with running.pool.connect() as connection:
        [(records,)] = connection.execute("SELECT count(*) FROM records")
        with connection.cursor().copy(f"COPY ({bare}) TO STDOUT (FORMAT binary)") as copy:
            bare_seconds = _seconds(iter(copy))
    figures = f"{records / seconds:,.0f} | {size / records:,.0f} | {growth / 1e6:.0f} MB"
    print(f"| {name} | {figures} | {records / bare_seconds:,.0f} a second |", flush=True)


def _seconds(blocks: Iterator[object]) -> float:
    started = time.perf_counter()
    for _ in blocks:
        pass
    return time.perf_counter() - started
