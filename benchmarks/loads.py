"""A first load and a re-delivery: the pool beside its peer, on one PostgreSQL."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.catalogues import Catalogues
from benchmarks.running_pool import RunningPool

PEERS = ("tables", "json", "packed")


def time_loads(running: RunningPool, sizes: Sequence[Catalogues], references: Sequence[Path]) -> None:
    """Each reference file adds a row to the largest size, with it and those before it loaded."""
    print("\n| Products | Loaded by | First load | Re-delivery | Largest process |\n|---|---|---|---|---|")
    for catalogues in sizes:
        _time_pool(running, catalogues, "datapool")
        for way in PEERS:
            first, second = _time_peer(running, catalogues, way)
            print(f"| {catalogues.count:,} | dlt, {way} | {first:.2f} s | {second:.2f} s | |", flush=True)
    for path in references:
        running.command("reference", "add", path)
        _time_pool(running, sizes[-1], f"datapool, adding {path.name}")
    shutil.rmtree(running.pool.settings.home / "reference", ignore_errors=True)


def _time_pool(running: RunningPool, catalogues: Catalogues, name: str) -> None:
    first, second = running.deliver_both(catalogues)
    assert second.provision.summary.skipped == catalogues.count - catalogues.changed
    assert not first.provision.summary.findings, first.provision.summary.findings
    times = " | ".join(f"{one.seconds:.2f} s ({one.publishing:.2f} s publishing)" for one in (first, second))
    print(
        f"| {catalogues.count:,} | {name} | {times} | {max(first.megabytes, second.megabytes):.0f} MB |",
        flush=True,
    )


def _time_peer(running: RunningPool, catalogues: Catalogues, way: str) -> list[float]:
    seconds = []
    with TemporaryDirectory(prefix="datapool-peer-") as folder:
        for path, retired in ((catalogues.first, 0), (catalogues.second, catalogues.changed)):
            running.settle()
            arguments = [path, running.pool.addresses.database_url, folder, way]
            result = json.loads(
                subprocess.check_output([sys.executable, "-m", "benchmarks.peer", *arguments])
            )
            seconds.append(result.pop("seconds"))
            assert result == {"rows": catalogues.count, "retired": retired}, result
    with running.pool.connect() as connection:
        connection.execute(f'DROP SCHEMA "{way}", {way}_staging CASCADE')
    return seconds
