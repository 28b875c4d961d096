"""The same made-up catalogue in each format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from zipfile import ZipFile

from benchmarks.catalogues import Catalogues, write_catalogues
from benchmarks.running_pool import RunningPool
from datapool import samples
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct


def write_zipped_bmecat(path: Path, company: Company, products: Iterable[SampleProduct]) -> None:
    """In an archive like the one that PAB cannot do without, which shows what unpacking takes."""
    samples.write_catalogue(bare := path.with_suffix(".xml"), company, products)
    with ZipFile(path, "w") as archive:
        archive.write(bare, "catalogue.xml")
    bare.unlink()


TURNS = 3
WRITERS = {
    "BMEcat": None,
    "xChange": samples.write_xchange,
    "BMEcat in a ZIP": write_zipped_bmecat,
    "PAB": samples.write_pab,
}


def time_formats(running: RunningPool, sizes: Sequence[Catalogues]) -> None:
    """Each product has one article. PAB has no long texts, so a third of the changes do not show in it."""
    print("\n| Products | Format | File | First load | Re-delivery |\n|---|---|---|---|---|")
    for bmecat in sizes:
        folder, count, seed = bmecat.first.parent, bmecat.count, bmecat.seed
        files = {
            name: write_catalogues(folder, count, seed, write) if write else bmecat
            for name, write in WRITERS.items()
        }
        # In turns, since the machine's speed drifts by more than the formats differ.
        turns = [{name: running.deliver_both(own) for name, own in files.items()} for _ in range(TURNS)]
        for name, own in files.items():
            first, second = (median(turn[name][step].seconds for turn in turns) for step in (0, 1))
            size = own.first.stat().st_size / 1e6
            print(f"| {count:,} | {name} | {size:.1f} MB | {first:.2f} s | {second:.2f} s |", flush=True)
