"""The made-up catalogues that every part of the benchmark loads."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from datapool import samples

COMPANY = samples.COMPANIES[-1]
CHANGED_SHARE = 0.02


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
    write(first, COMPANY, samples.products(COMPANY, count, seed))
    write(second, COMPANY, samples.revised(samples.products(COMPANY, count, seed), CHANGED_SHARE, seed))
    return Catalogues(count, seed, first, second)
