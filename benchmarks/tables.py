"""A supplier's own table through a transfer plan with three scripts, beside django-import-export."""

import csv
import json
import secrets
import subprocess
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import xlsxwriter

from benchmarks.catalogues import COMPANY
from benchmarks.running_pool import RunningPool, Timing
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.companies import add_supplier
from datapool.channels import lifecycle
from datapool.formats.tables import find_layout
from datapool.plans.model import Assignment, Items, Plan, Rows, TransferPlan
from datapool.samples import products

CHANGED_EVERY = 50
# Each column with its target, if it has one of its own.
COLUMNS = {
    "id": None,
    "number": "number",
    "gtin": "gtin",
    "maker": "manufacturer",
    "maker_number": "manufacturer_number",
    "brand": "brand",
    "series": "series",
    "name": None,
    "description": "texts.long",
    "unit": "ordering.unit",
    "discount_group": "discount_group",
    "country": "country_of_origin",
    "customs_number": "customs_number",
    "picture": None,
    "per_box": "ordering.interval",
    "grams": None,
    "delivery_days": "delivery_days",
    "stock": "stock",
    "price": None,
    "discount": None,
}


def time_tables(running: RunningPool, counts: list[int], seed: int) -> None:
    print("\n| Rows | File | Loaded by | First load | Re-delivery | Largest process |\n" + "|---" * 6 + "|")
    for count in counts:
        for suffix in ("csv", "xlsx"):
            with TemporaryDirectory(prefix="datapool-tables-") as folder:
                paths = [Path(folder, f"{name}.{suffix}") for name in ("first", "second")]
                for path in paths:
                    _write(path, _rows(count, seed, revised=path is paths[1]))
                timings = _time_pool(running, paths, count)
                times = " | ".join(f"{one.seconds:.2f} s" for one in timings)
                most = max(one.megabytes for one in timings)
                print(f"| {count:,} | {suffix} | datapool | {times} | {most:.0f} MB |", flush=True)
                # Reading a workbook only adds to the peer's time.
                if suffix == "csv":
                    times = " | ".join(f"{seconds:.2f} s" for seconds in _time_peer(running, paths, count))
                    print(f"| {count:,} | {suffix} | django-import-export | {times} | |", flush=True)


def _rows(count: int, seed: int, revised: bool) -> Iterator[list[object]]:
    yield list(COLUMNS)
    chance = Random(seed)
    for index, one in enumerate(products(COMPANY, count, seed)):
        text, rise = one.texts["eng"], Decimal("0.10") * (revised and index % CHANGED_EVERY == 0)
        yield [
            *(
                f"K{index:08x}",
                one.number,
                one.gtin,
                one.maker.name,
                one.maker_number,
                one.maker.brand,
                one.series,
            ),
            *(text.short, text.long, "C62", f"G{one.family.code}", chance.choice(("NL", "DE", "IT"))),
            *(f"8481{chance.randrange(10_000):04}", f"https://pictures.example/{one.maker_number}.jpg"),
            *(
                one.family.per_box,
                max(1, int(Decimal(one.kilograms) * 1000)),
                one.delivery_days,
                chance.randrange(500),
            ),
            *(Decimal(one.price) + rise, chance.choice((20, 25, 35))),
        ]


def _write(path: Path, rows: Iterator[list[object]]) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_urls": False}) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)


def _transfer_plan(running: RunningPool, sample: Path) -> TransferPlan:
    layout = find_layout(sample, running.pool.settings)
    assignments = [Assignment(target, True, column) for column, target in COLUMNS.items() if target]
    assignments += [
        Assignment("texts.short", True, script="{brand} {name}"),
        Assignment("net_dimensions.weight", True, script="grams / 1000"),
    ]
    net = Assignment("amount", True, script="round(price * (1 - discount / 100), 2)")
    items = [
        Items("prices", [Assignment("amount", True, "price"), Assignment("type", True, fixed="net_list")]),
        Items("prices", [net, Assignment("type", True, fixed="net_customer")]),
        Items("media", [Assignment("source", True, "picture")]),
    ]
    rows = Rows(layout.record_sets[0].name)
    return TransferPlan(
        layout, plans=[Plan("Articles", rows=rows, key=["id"], assignments=assignments, items=items)]
    )


def _time_pool(running: RunningPool, paths: list[Path], count: int) -> list[Timing]:
    code = add_supplier(running.pool, COMMAND_LINE, secrets.token_hex(4), COMPANY.name).code
    _add_channel(running, code, paths[0])
    first, second = (running.deliver(code, path, "table") for path in paths)
    assert first.provision.summary.changes == 2 * count, first.provision.summary
    assert not first.provision.summary.findings, first.provision.summary.findings
    assert second.provision.summary.changes == len(range(0, count, CHANGED_EVERY))
    return [first, second]


def _add_channel(running: RunningPool, code: str, sample: Path) -> None:
    lifecycle.add_channel(running.pool, COMMAND_LINE, code, "table", None, _transfer_plan(running, sample))


def _time_peer(running: RunningPool, paths: list[Path], count: int) -> Iterator[float]:
    for path, written in zip(paths, (count, len(range(0, count, CHANGED_EVERY))), strict=True):
        running.settle()
        arguments = [path, running.pool.addresses.database_url, path.stem]
        result = json.loads(
            subprocess.check_output([sys.executable, "-m", "benchmarks.table_peer", *arguments])
        )
        assert result["written"] == written, result
        yield result["seconds"]
