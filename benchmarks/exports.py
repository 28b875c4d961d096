"""Each export format for one supplier of a large pool, and JSON Lines for all of it."""

import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from tempfile import TemporaryFile

import psutil
from sqlalchemy import func, select

from benchmarks.catalogues import Catalogues
from benchmarks.running_pool import DATAPOOL, RunningPool
from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers.catalogue import published
from datapool.exports.formats import FORMATS
from datapool.exports.selections import Selection, selected
from datapool.master.tables import records


def time_exports(running: RunningPool, catalogues: Catalogues) -> None:
    """The supplier is added for this, with these catalogues."""
    print("\n| Export | Records | Records a second | Peak memory | The bare query |")
    print("|---|---|---|---|---|")
    token = tokens.add_token(running.pool, COMMAND_LINE, consumer="exporter")
    everything = _bare(running, tokens.actor_by_token(running.pool, token), Selection())
    _report("JSON Lines of the whole pool, by the API", *everything, *_download(running, token))
    code = running.deliver_both(catalogues)[0].provision.supplier.code
    own = _bare(running, COMMAND_LINE, Selection(suppliers=[code]))
    for name, format in FORMATS.items():
        _report(f"{format.title} of one supplier, by the command", *own, *_command(running, code, name))


def _report(name: str, count: int, bare: float, seconds: float, peak: int) -> None:
    rates = f"{count / seconds:,.0f} | {peak / 1e6:.0f} MB | {count / bare:,.0f} a second"
    print(f"| {name} | {count:,} | {rates} |", flush=True)


def _bare(running: RunningPool, actor: Actor, selection: Selection) -> tuple[int, float]:
    """The number of records, and the seconds in which PostgreSQL makes their rows, without sending them."""
    condition = selected(actor, selection, as_rows=False)
    with running.pool.engine.connect() as connection:
        count = connection.scalar(select(func.count()).select_from(records).where(condition))
        query = published(actor).where(condition).compile(connection, compile_kwargs={"literal_binds": True})
        [plan] = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}").scalar()
    return count, plan["Execution Time"] / 1000


def _download(running: RunningPool, token: str) -> tuple[float, int]:
    processes, peak = running.server.children(recursive=True), 0
    started = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", running.pool.settings.port)) as connection:
        connection.request("GET", "/api/v1/export", headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        assert response.status == 200
        while response.read(16 * 1024**2):
            peak = max(peak, *(one.memory_info().rss for one in processes))
    return time.perf_counter() - started, peak


def _command(running: RunningPool, code: str, format: str) -> tuple[float, int]:
    """From its start to its end, so with the time that Python takes to start."""
    command = [DATAPOOL, "export", "--supplier", code, "--format", format]
    started, peak = time.perf_counter(), 0
    with (
        TemporaryFile() as output,
        psutil.Popen(command, env=running.environment, stdout=output, stderr=subprocess.DEVNULL) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - started, peak
