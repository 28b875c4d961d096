"""A real `datapool serve`, and timing a provision through it."""

import itertools
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.catalogues import COMPANY, Catalogues
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier
from datapool.pool import Pool, open_pool
from datapool.provisions import intake, queries, review
from datapool.provisions.models import SUBJECTS, Provision, State
from datapool.settings import Settings

DATAPOOL = Path(sys.executable).with_name("datapool")


@dataclass
class Timing:
    provision: Provision
    staging: float
    publishing: float
    # The largest resident size of any one of the pool's Python processes.
    megabytes: float

    @property
    def seconds(self) -> float:
        return self.staging + self.publishing


@dataclass
class RunningPool:
    pool: Pool
    environment: dict[str, str]
    server: psutil.Process

    def settle(self) -> None:
        """Let no step pay for the one before it."""
        with self.pool.connect() as connection:
            connection.autocommit = True
            connection.execute("VACUUM ANALYZE")
            connection.execute("CHECKPOINT")
        os.sync()

    def deliver_both(self, catalogues: Catalogues) -> tuple[Timing, Timing]:
        """For a new supplier."""
        code = add_supplier(self.pool, COMMAND_LINE, secrets.token_hex(4), COMPANY.name).code
        first, second = self.deliver(code, catalogues.first), self.deliver(code, catalogues.second)
        assert first.provision.summary.changes == 2 * catalogues.count, first.provision.summary
        assert second.provision.summary.skipped and second.provision.summary.changes
        return first, second

    def deliver(self, supplier: str, path: Path, channel: str = "default", settling: bool = True) -> Timing:
        """From the acknowledged upload to published, with an approval as soon as it is staged."""
        if settling:
            self.settle()
        with path.open("rb") as file:
            provision = intake.submit_file(self.pool, COMMAND_LINE, supplier, file, path.name, None, channel)
        acknowledged = time.perf_counter()
        peak = self.wait(provision, State.staged)
        staged = time.perf_counter()
        review.approve(self.pool, COMMAND_LINE, provision.id, None, ticking=SUBJECTS)
        self.wait(provision, State.published)
        published = time.perf_counter()
        provision = queries.get_provision(self.pool, COMMAND_LINE, provision.id)
        return Timing(provision, staged - acknowledged, published - staged, peak / 1e6)

    def command(self, *arguments: object) -> tuple[float, bytes]:
        started = time.perf_counter()
        done = subprocess.run(
            [DATAPOOL, *map(str, arguments)], env=self.environment, capture_output=True, check=True
        )
        return time.perf_counter() - started, done.stdout

    def wait(self, provision: Provision, wanted: State) -> int:
        peak = 0
        with self.pool.connect() as connection:
            connection.autocommit = True
            for turn in itertools.count():
                query = "SELECT state, reason FROM provisions WHERE id = %s"
                state, reason = connection.execute(query, [provision.id]).fetchall()[0]
                if state == wanted:
                    break
                if state in (State.failed, State.waiting):
                    raise RuntimeError(f"The provision is {state}: {reason}")
                if turn % 25 == 0:
                    peak = max(peak, *map(resident_bytes, self.server.children(recursive=True)))
                time.sleep(0.02)
        return peak


def resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss
    return 0


@contextmanager
def running_pool(home: Path) -> Iterator[RunningPool]:
    with ExitStack() as probes:
        ports = {
            name: probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in ("port", "ftp_port", "sftp_port")
        }
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DATAPOOL_")}
    environment |= {f"DATAPOOL_{name.upper()}": str(value) for name, value in {"home": home, **ports}.items()}
    with (
        home.with_suffix(".log").open("w") as log,
        open_pool(Settings(home=home, **ports)) as pool,
        subprocess.Popen([DATAPOOL, "serve"], env=environment, stdout=subprocess.PIPE, stderr=log) as server,
    ):
        try:
            assert server.stdout and server.stdout.readline(), home.with_suffix(".log").read_text()
            yield RunningPool(pool, environment, psutil.Process(server.pid))
        finally:
            server.terminate()
