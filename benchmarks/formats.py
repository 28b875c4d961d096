"""The same made-up catalogue in each format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.catalogues import Catalogues, write_catalogues
from benchmarks.running_pool import running_pool
from datapool import samples
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct


def write_zipped_bmecat(path: Path, company: Company, products: Iterable[SampleProduct]) -> None:
    """In an archive like the one that PAB cannot do without, which shows what unpacking takes."""
    samples.write_catalogue(bare := path.with_suffix(".xml"), company, products)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.write(bare, "catalogue.xml")
    bare.unlink()


TURNS = 3
WRITERS = {
    "BMEcat": None,
    "xChange": samples.write_xchange,
    "BMEcat in a ZIP": write_zipped_bmecat,
    "PAB": samples.write_pab,
}


def time_formats(sizes: Sequence[Catalogues]) -> None:
    """Each product has one article. PAB has no long texts, so a third of the changes do not show in it."""
    print("\n| Products | Format | File | First load | Re-delivery |\n|---|---|---|---|---|")
    for bmecat in sizes:
        folder, count, seed = bmecat.first.parent, bmecat.count, bmecat.seed
        files = {
            name: write_catalogues(folder, count, seed, write) if write else bmecat
            for name, write in WRITERS.items()
        }
        # In turns, since the machine's speed drifts by more than the formats differ.
        turns = [{name: _time_alone(sizes[0], own) for name, own in files.items()} for _ in range(TURNS)]
        for name, own in files.items():
            first, second = map(median, zip(*(turn[name] for turn in turns), strict=True))
            size = own.first.stat().st_size / 1e6
            print(f"| {count:,} | {name} | {size:.1f} MB | {first:.2f} s | {second:.2f} s |", flush=True)


def _time_alone(warming: Catalogues, files: Catalogues) -> list[float]:
    """On a pool of its own, or the later formats would meet a larger one."""
    with TemporaryDirectory(dir=files.first.parent) as folder, running_pool(Path(folder, "home")) as running:
        running.deliver_both(warming)
        return [timing.seconds for timing in running.deliver_both(files)]
