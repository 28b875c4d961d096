"""The same made-up catalogue in each format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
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
        for name, write in WRITERS.items():
            files = (
                write_catalogues(bmecat.first.parent, bmecat.count, bmecat.seed, write) if write else bmecat
            )
            first, second = running.deliver_both(files)
            size = files.first.stat().st_size / 1e6
            times = f"{first.seconds:.2f} s | {second.seconds:.2f} s"
            print(f"| {files.count:,} | {name} | {size:.1f} MB | {times} |", flush=True)
