"""Loads made-up catalogues into a running pool and into the peer, on one PostgreSQL, and prints the times."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.formats import time_formats
from benchmarks.interfaces import time_commands, time_requests
from benchmarks.running_pool import RunningPool, Timing, running_pool
from benchmarks.ways_in import time_ways_in
from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier

COMPANY = samples.COMPANIES[-1]
SMALL, CHANGED_SHARE = 100, 0.02
PEERS = ("usual", "packed")


@click.command()
@click.option("--products", default=100_000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--peer/--no-peer", default=True)
@click.option("--interfaces/--no-interfaces", default=True, help="Also time pages, API and commands.")
def main(products: int, seed: int, peer: bool, interfaces: bool) -> None:
    with (
        TemporaryDirectory(prefix="datapool-benchmark-") as scratch,
        running_pool(Path(scratch, "home")) as running,
    ):
        print(
            "| Products | Delivery | Pool | Staging + publishing | Largest process "
            "| Usual peer | Packed peer |"
        )
        print("|---|---|---|---|---|---|---|")
        for count in (SMALL, products):
            files = _write_catalogues(Path(scratch), count, seed)
            first, second = _compare(running, files, count, Path(scratch, f"peer-{count}") if peer else None)
        if interfaces:
            sample = next(samples.products(COMPANY, 1, seed, start=products // 2))
            time_requests(running, first.provision.id, second.provision.id, sample)
            time_commands(running, *files)
        time_formats(running, Path(scratch), (SMALL, products), seed)
            time_ways_in(running, (SMALL, products), seed)


def _write_catalogues(folder: Path, count: int, seed: int) -> tuple[Path, Path]:
    first, second = folder / "first.xml", folder / "second.xml"
    samples.write_catalogue(first, COMPANY, samples.products(COMPANY, count, seed))
    samples.write_catalogue(
        second, COMPANY, samples.revised(samples.products(COMPANY, count, seed), CHANGED_SHARE, seed)
    )
    return first, second


def _compare(
    running: RunningPool, files: tuple[Path, Path], count: int, peer_folder: Path | None
) -> list[Timing]:
    supplier = add_supplier(running.pool, COMMAND_LINE, f"pool-{count}", COMPANY.name)
    timings = []
    for name, path, retired in zip(
        ("First load", "Re-delivery"), files, (0, round(count * CHANGED_SHARE)), strict=True
    ):
        timings.append(timing := running.deliver(supplier.code, path))
        summary = timing.provision.summary
        assert (summary.skipped, bool(summary.changes)) == (retired and count - retired, True), summary
        peers = []
        for way in PEERS if peer_folder else ():
            seconds = _time_peer(
                running, path, Path(f"{peer_folder}-{way}"), way, {"rows": count, "retired": retired}
            )
            peers.append(f"{seconds:.1f} s ({seconds / timing.seconds:.1f} times)")
        print(
            f"| {count:,} | {name} | {timing.seconds:.2f} s "
            f"| {timing.staging:.2f} + {timing.publishing:.2f} s "
            f"| {timing.megabytes:.0f} MB | {' | '.join(peers or '--')} |",
            flush=True,
        )
    with running.pool.connect() as connection:
        connection.execute("DROP SCHEMA IF EXISTS usual, usual_staging, packed, packed_staging CASCADE")
    return timings


def _time_peer(running: RunningPool, path: Path, folder: Path, way: str, expected: dict[str, int]) -> float:
    running.settle()
    command = [
        sys.executable,
        "-m",
        "benchmarks.peer",
        path,
        running.pool.addresses.database_url,
        folder,
        way,
    ]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    seconds = result.pop("seconds")
    assert result == expected, result
    return seconds


main()
