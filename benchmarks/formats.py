"""The same made-up catalogue in each format: a first load, and a re-delivery with 2% changed."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.running_pool import RunningPool
from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier

COMPANY = samples.COMPANIES[-1]
CHANGED_SHARE = 0.02
WRITERS = {"BMEcat": samples.write_catalogue, "xChange": samples.write_xchange, "PAB": samples.write_pab}


def time_formats(running: RunningPool, folder: Path, counts: Iterable[int], seed: int) -> None:
    """Each product has one article. PAB has no long texts, so a third of the changes do not show in it."""
    print("\n| Products | Format | File | First load | Re-delivery |\n|---|---|---|---|---|")
    for count in counts:
        for name, write in WRITERS.items():
            code, path = f"{name.lower()}-{count}", folder / "catalogue"
            add_supplier(running.pool, COMMAND_LINE, code, COMPANY.name)
            write(path, COMPANY, samples.products(COMPANY, count, seed))
            first = running.deliver(code, path)
            write(path, COMPANY, samples.revised(samples.products(COMPANY, count, seed), CHANGED_SHARE, seed))
            second = running.deliver(code, path)
            assert first.provision.summary.changes == 2 * count, first.provision.summary
            assert second.provision.summary.skipped and second.provision.summary.changes, (
                second.provision.summary
            )
            times = (
                f"{one.seconds:.2f} s ({one.seconds / count * 1e6:,.0f} µs a product)"
                for one in (first, second)
            )
            print(
                f"| {count:,} | {name} | {path.stat().st_size / 1e6:.1f} MB | {' | '.join(times)} |",
                flush=True,
            )
