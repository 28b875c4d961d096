"""The made-up catalogues that every part of the benchmark loads."""

import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from datapool import samples

COMPANY = samples.COMPANIES[-1]
CHANGED_SHARE = 0.02

_AMOUNT = re.compile(rb"<PRICE_AMOUNT>([\d.]+)<")


class Catalogues(NamedTuple):
    count: int
    seed: int
    first: Path
    # The same, with some products changed.
    second: Path

    @property
    def changed(self) -> int:
        return round(self.count * CHANGED_SHARE)


def write_catalogues(
    folder: Path, count: int, seed: int, write: Callable[..., Any] = samples.write_catalogue
) -> Catalogues:
    first, second = (folder / f"{write.__name__}-{count}-{name}" for name in ("first", "second"))
    with ProcessPoolExecutor(2) as processes:
        list(processes.map(partial(_write, write, count, seed), (first, second), (0, CHANGED_SHARE)))
    return Catalogues(count, seed, first, second)


def _write(write: Callable[..., Any], count: int, seed: int, path: Path, changed: float) -> None:
    products = samples.products(COMPANY, count, seed)
    write(path, COMPANY, samples.revised(products, changed, seed) if changed else products)


def with_new_prices(catalogues: Catalogues) -> Path:
    """The second delivery, with every price raised."""
    path = catalogues.second.with_name(f"{catalogues.second.name}-prices")
    with catalogues.second.open("rb") as source, path.open("wb") as target:
        target.writelines(_AMOUNT.sub(_raised, line) for line in source)
    return path


def _raised(amount: re.Match[bytes]) -> bytes:
    return b"<PRICE_AMOUNT>%.2f<" % (float(amount[1]) * 1.03 + 0.01)
