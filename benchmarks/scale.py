"""How the pool behaves on a catalogue ten times as large, and after many deliveries."""

import secrets
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import msgspec
import psutil

from benchmarks.catalogues import CHANGED_SHARE, COMPANY, Catalogues
from benchmarks.running_pool import RunningPool, Timing
from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier
from datapool.provisions import intake
from datapool.provisions.models import State

TIMES = 10
DELIVERIES, REPEATED_PRODUCTS = 50, 2000
# So many deliveries are taken together, since one alone is too short to time well.
SPAN = 5


def time_scale(running: RunningPool, small: Catalogues, usual: Catalogues) -> None:
    print("\n| | |\n|---|---|")
    _row("`datapool --help`", f"{statistics.median(running.command('--help')[0] for _ in range(5)):.2f} s")
    _time_repeats(running, small.first.with_name("repeated.xml"), small.seed)
    # Watching takes time too, so both sizes are watched.
    _time_watched(running, _supplier(running), usual.first, f"First load of {usual.count:,}", small)

    count, large, code = TIMES * usual.count, usual.first.with_name("large.xml"), _supplier(running)
    samples.write_catalogue(large, COMPANY, samples.products(COMPANY, count, usual.seed))
    for name in (f"First load of {count:,}", "The same file again"):
        _time_watched(running, code, large, name, small)
    large.unlink()

    chosen = [next(samples.products(COMPANY, 1, usual.seed, start)) for start in range(0, count, count // 10)]
    items = [{"kind": "article", "number": one.number, "stock": 5} for one in chosen]
    (mutation := large.with_name("mutation.json")).write_bytes(msgspec.json.encode({"items": items}))
    timing = running.deliver(code, mutation)
    assert timing.provision.summary.changes == len(items)
    _row("A mutation of 10 of those, staged; published", f"{timing.staging:.2f} s; {timing.publishing:.2f} s")


def _time_repeats(running: RunningPool, path: Path, seed: int) -> None:
    code, seconds = _supplier(running), []
    for turn in range(DELIVERIES):
        products = samples.products(COMPANY, REPEATED_PRODUCTS, seed)
        samples.write_catalogue(path, COMPANY, samples.revised(products, CHANGED_SHARE, turn))
        seconds.append(running.deliver(code, path, settling=False).seconds)
    early, late = (statistics.median(some) for some in (seconds[1 : 1 + SPAN], seconds[-SPAN:]))
    _row(
        f"Deliveries 2 to {1 + SPAN} of {REPEATED_PRODUCTS:,} products; the last {SPAN} of {DELIVERIES}",
        f"{early:.2f} s; {late:.2f} s",
    )


def _time_watched(running: RunningPool, code: str, file: Path, name: str, small: Catalogues) -> None:
    """Meanwhile a page is asked for each second, and another supplier delivers."""
    pages, most, other = [], 0, None
    client = build_opener(ProxyHandler({}))
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(running.deliver, code, file)
        while not loading.done():
            time.sleep(1)
            started = time.perf_counter()
            client.open(f"{running.pool.settings.url}/sign-in").read()
            pages.append(time.perf_counter() - started)
            most = max(most, _python_memory(running))
            if other is None and _is_checking(running):
                other = _time_small(running, small)
    _row(name, _seconds(loading.result()))
    _row("Meanwhile: all Python processes together", f"{most / 1e6:.0f} MB")
    _row(
        "Meanwhile: the sign-in page, median; slowest",
        f"{statistics.median(pages) * 1000:.0f} ms; {max(pages) * 1000:.0f} ms",
    )
    if other:
        _row(f"Meanwhile: another supplier's {small.count} products, to the report", f"{other:.2f} s")


def _is_checking(running: RunningPool) -> bool:
    with running.pool.connect() as connection:
        query = "SELECT FROM provisions WHERE state = 'processing' AND (progress->>'done')::int > 0"
        return bool(connection.execute(query).rowcount)


def _time_small(running: RunningPool, small: Catalogues) -> float:
    with small.first.open("rb") as file:
        provision = intake.submit_file(running.pool, COMMAND_LINE, _supplier(running), file, "small.xml")
    started = time.perf_counter()
    running.wait(provision, State.staged)
    return time.perf_counter() - started


def _python_memory(running: RunningPool) -> int:
    """If a process ends meanwhile, the others inherit a share that has been counted. That gives 0."""
    processes = [running.server, *running.server.children(recursive=True)]
    total = sum(map(_own_share, processes))
    return total if processes[1:] == running.server.children(recursive=True) else 0


def _own_share(process: psutil.Process) -> int:
    """Forked processes share pages, which must count once."""
    with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
        return (
            process.memory_full_info().pss
            if process.name().startswith(("python", "datapool", "gunicorn"))
            else 0
        )
    return 0


def _supplier(running: RunningPool) -> str:
    return add_supplier(running.pool, COMMAND_LINE, secrets.token_hex(4), COMPANY.name).code


def _seconds(timing: Timing) -> str:
    return f"{timing.seconds:.1f} s ({timing.publishing:.1f} s publishing)"


def _row(name: str, figure: str) -> None:
    print(f"| {name} | {figure} |", flush=True)
