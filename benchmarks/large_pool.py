"""A large pool from several suppliers: a part is read from files, and SQL multiplies it before publishing."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from stdnum import ean

from benchmarks.running_pool import RunningPool
from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier
from datapool.master.tables import versions
from datapool.provisions import intake, queries, review
from datapool.provisions.models import SUBJECTS, Provision, State
from datapool.samples import Company, SampleProduct

*MANUFACTURERS, WHOLESALER = samples.COMPANIES
WHOLESALERS = [
    replace(WHOLESALER, code=name.lower(), name=f"{name} Wholesale", gs1_prefix=prefix)
    for name, prefix in (("Tessendam", "203"), ("Oostervaart", "204"), ("Duinhaven", "205"))
]
SUPPLIERS = [*MANUFACTURERS, *WHOLESALERS]
READ_PER_SUPPLIER = 2000
# One in so many of a wholesaler's products is one that its manufacturer delivers too.
RESOLD_EVERY = 4


def write_newcomer(path: Path, company: Company, products: Iterable[SampleProduct]) -> None:
    """Under a GLN that none of the suppliers here has, or the pool would refuse it."""
    samples.write_catalogue(path, replace(company, gs1_prefix="206"), products)


@dataclass(frozen=True)
class LargePool:
    # For each supplier: the products that were read from its file, and how often they are in the pool.
    read: int
    copies: int
    seed: int

    @property
    def products(self) -> int:
        """It has as many articles."""
        return len(SUPPLIERS) * self.read * self.copies

    def __str__(self) -> str:
        return (
            f"{self.products:,} products and as many articles from {len(SUPPLIERS)} suppliers. "
            f"{len(SUPPLIERS) * self.read:,} of each were read from files, multiplied by {self.copies} "
            "in SQL with numbers and GTINs of their own, and then published."
        )

    def product(self, supplier: Company, index: int, copy: int = 0) -> SampleProduct:
        resold = supplier in WHOLESALERS and index % RESOLD_EVERY == 0
        source = MANUFACTURERS[index // RESOLD_EVERY % len(MANUFACTURERS)] if resold else supplier
        sample = next(samples.products(source, 1, self.seed, start=index))
        gtin, box_gtin = (f"2{_gtin_mark(copy)}{SUPPLIERS.index(source)}{box}{index:05}" for box in "01")
        return replace(
            sample,
            number=f"{_number_mark(copy)}{SUPPLIERS.index(supplier)}{index:04}",
            maker_number=f"{sample.maker_number}-{_number_mark(copy)}",
            gtin=gtin + ean.calc_check_digit(gtin),
            box_gtin=box_gtin + ean.calc_check_digit(box_gtin),
            similar_numbers=(),
            similar_maker_numbers=(),
        )


def build_large_pool(running: RunningPool, products: int, seed: int) -> LargePool:
    """Each supplier's records have pool ids in one stretch, as after a first load."""
    per_supplier = math.ceil(products / len(SUPPLIERS))
    copies = math.ceil(per_supplier / READ_PER_SUPPLIER)
    large = LargePool(math.ceil(per_supplier / copies), copies, seed)
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as threads:
        staged = _staged(running, large, Path(folder))
        list(threads.map(lambda one: _multiply_and_publish(running, large, *one), staged))
    running.settle()
    return large


def _staged(running: RunningPool, large: LargePool, folder: Path) -> Iterator[tuple[Provision, int]]:
    """With each provision comes the number of pool ids that one copy takes. Those of all are set aside."""
    for supplier in SUPPLIERS:
        add_supplier(running.pool, COMMAND_LINE, supplier.code, supplier.name, [supplier.gln])
        path = folder / f"{supplier.code}.xml"
        every_maker = replace(
            supplier, makers=tuple(maker for one in samples.COMPANIES for maker in one.makers)
        )
        samples.write_catalogue(path, every_maker, (large.product(supplier, n) for n in range(large.read)))
        with path.open("rb") as file:
            provision = intake.submit_file(running.pool, COMMAND_LINE, supplier.code, file, path.name)
        running.wait(provision, State.staged)
        provision = queries.get_provision(running.pool, COMMAND_LINE, provision.id)
        assert provision.summary.changes == 2 * large.read, provision.summary
        with running.pool.connect() as connection:
            query = "SELECT min(record_id), max(record_id) FROM versions WHERE run_id = %s"
            [(first, last)] = connection.execute(query, [provision.run_id])
            span = last - first + 1
            connection.execute("SELECT setval('pool_ids', %s)", [last + span * large.copies])
        yield provision, span


def _multiply_and_publish(running: RunningPool, large: LargePool, provision: Provision, span: int) -> None:
    def numbers(column: str) -> str:
        return f"replace({column}, '{_number_mark(0)}', %(number)s)"

    gtins = f"""replace({numbers("document")}, '"02{_gtin_mark(0)}', '"02' || %(gtin)s)"""
    columns = {name: name for name in versions.c.keys()} | {  # noqa: SIM118
        "record_id": "record_id + %(shift)s",
        "product_id": "product_id + %(shift)s",
        "number": numbers("number"),
        "identity": numbers("identity"),
        "gtin": "overlay(gtin PLACING %(gtin)s FROM 3)",
        "words": f"replace(words, '{_number_mark(0).lower()}', lower(%(number)s))",
        "document": f"""CASE WHEN product_id IS NULL THEN {gtins} ELSE replace(
            {gtins}, '"product_id":' || product_id, '"product_id":' || product_id + %(shift)s
        ) END""",
    }
    with running.pool.connect() as connection:
        query = "CREATE TEMPORARY TABLE read AS SELECT * FROM versions WHERE run_id = %s ORDER BY record_id"
        connection.execute(query, [provision.run_id])
        for copy in range(1, large.copies):
            connection.execute(
                f"INSERT INTO versions ({', '.join(columns)}) SELECT {', '.join(columns.values())} FROM read",
                {"shift": copy * span, "number": _number_mark(copy), "gtin": _gtin_mark(copy)},
            )
    review.approve(running.pool, COMMAND_LINE, provision.id, None, ticking=SUBJECTS)
    running.wait(provision, State.published)


def _number_mark(copy: int) -> str:
    return f"Z{copy:03}"


def _gtin_mark(copy: int) -> str:
    """Four digits that leave a GTIN's check digit as it is."""
    digits = f"{copy:03}"
    return digits + ean.calc_check_digit(digits)
