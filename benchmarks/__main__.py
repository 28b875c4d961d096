"""Times a running pool on made-up catalogues, and prints the tables of docs/performance.md."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.catalogues import write_catalogues
from benchmarks.consumers import time_consumers
from benchmarks.exports import time_exports
from benchmarks.feed import time_feed
from benchmarks.formats import time_formats
from benchmarks.interfaces import time_commands, time_requests
from benchmarks.large_pool import build_large_pool, write_newcomer
from benchmarks.loads import time_loads
from benchmarks.running_pool import running_pool
from benchmarks.scale import time_scale
from benchmarks.tables import time_tables
from benchmarks.ways_in import time_ways_in
from benchmarks.wholesale import write_wholesale

SMALL, EXPORTED = 100, 10_000
PARTS = ("loads", "shape", "interfaces", "formats", "ways-in", "tables", "consumers", "scale")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--products", default=100_000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--reference",
    "references",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also time the loads with this reference data.",
)
def main(parts: tuple[str, ...], products: int, seed: int, references: tuple[Path, ...]) -> None:
    """Runs the named parts, or all of them."""
    with (
        TemporaryDirectory(prefix="datapool-benchmark-") as scratch,
        running_pool(Path(scratch, "home")) as running,
    ):
        counts = (SMALL, products) if set(parts or PARTS) - {"shape", "tables", "consumers"} else ()
        sizes = [write_catalogues(Path(scratch), count, seed) for count in counts]
        for part in parts or PARTS:
            match part:
                case "loads":
                    time_loads(running, sizes, references)
                case "shape":
                    wholesale = write_catalogues(Path(scratch), products // 5, seed, write_wholesale)
                    time_loads(running, [wholesale], ())
                case "interfaces":
                    time_requests(running, sizes[-1])
                    time_commands(running, sizes[-1])
                case "formats":
                    time_formats(sizes)
                case "ways-in":
                    time_ways_in(running, sizes)
                case "tables":
                    time_tables(running, [SMALL, 2 * products], seed)
                case "scale":
                    time_scale(running, *sizes)
                case "consumers":
                    with running_pool(Path(scratch, "large")) as other:
                        print(f"\n{(large := build_large_pool(other, products, seed))}")
                        time_consumers(other, large)
                        count = min(products, EXPORTED)
                        time_exports(other, write_catalogues(Path(scratch), count, seed, write_newcomer))
                        time_feed(other)


if __name__ == "__main__":
    main()
