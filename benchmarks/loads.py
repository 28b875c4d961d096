"""A first load, a re-delivery and new prices: the pool beside its peer, on one PostgreSQL."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.catalogues import Catalogues, with_new_prices
from benchmarks.running_pool import RunningPool

PEERS = ("tables", "json", "packed")


def time_loads(running: RunningPool, sizes: Sequence[Catalogues], references: Sequence[Path]) -> None:
    """Each reference file adds a row to the largest size, with it and those before it loaded."""
    print("\n| Products | Loaded by | First load | Re-delivery | Every price | Largest process |")
    print("|---" * 6 + "|")
    for catalogues in sizes:
        prices = with_new_prices(catalogues)
        _time_pool(running, catalogues, prices, "datapool")
        for way in PEERS:
            times = " | ".join(f"{seconds:.2f} s" for seconds in _time_peer(running, catalogues, prices, way))
            print(f"| {catalogues.count:,} | dlt, {way} | {times} | |", flush=True)
    for path in references:
        running.command("reference", "add", path)
        _time_pool(running, catalogues, prices, f"datapool, adding {path.name}")
    shutil.rmtree(running.pool.settings.home / "reference", ignore_errors=True)


def _time_pool(running: RunningPool, catalogues: Catalogues, prices: Path, name: str) -> None:
    first, second = running.deliver_both(catalogues)
    third = running.deliver(first.provision.supplier.code, prices)
    assert second.provision.summary.skipped == catalogues.count - catalogues.changed
    assert third.provision.summary.changes == catalogues.count
    assert not first.provision.summary.findings, first.provision.summary.findings
    timings = first, second, third
    times = " | ".join(f"{one.seconds:.2f} s ({one.publishing:.2f} s publishing)" for one in timings)
    print(
        f"| {catalogues.count:,} | {name} | {times} | {max(one.megabytes for one in timings):.0f} MB |",
        flush=True,
    )


def _time_peer(running: RunningPool, catalogues: Catalogues, prices: Path, way: str) -> list[float]:
    seconds = []
    with TemporaryDirectory(prefix="datapool-peer-") as folder:
        retirements = 0, catalogues.changed, catalogues.changed + catalogues.count
        for path, retired in zip((catalogues.first, catalogues.second, prices), retirements, strict=True):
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
