"""What a later delivery of a catalogue looks like: some changes, and some mistakes."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from datapool.samples.generator import SampleProduct

_WARRANTY = {"eng": "Now with a five-year warranty.", "dut": "Nu met vijf jaar garantie."}
_OPPOSITES = {"true": "false", "false": "true"}


def revised(products: Iterable[SampleProduct], share: float, seed: int) -> Iterator[SampleProduct]:
    """Change one product in each run of 1 / `share`: in turn its price, its texts or a feature."""
    if not 0 <= share <= 1:
        raise ValueError(f"A share lies between 0 and 1, and {share} does not.")
    changes = itertools.cycle((_dearer, _reworded, _with_corrected_feature))
    positions = _one_in_each_run(Fraction(share).limit_denominator(), Random(seed))
    due = next(positions, None)
    for position, product in enumerate(products):
        if position == due:
            due = next(positions)
            yield next(changes)(product)
        else:
            yield product


def with_faults(products: Iterable[SampleProduct]) -> Iterator[SampleProduct]:
    """Spoil six of the first twenty products. One of them comes twice, so the file grows by a record."""
    for position, product in enumerate(products):
        match position:
            case 2 | 9 | 16:
                yield replace(product, gtin=f"{product.gtin[:-1]}{(int(product.gtin[-1]) + 1) % 10}")
            case 5:
                yield replace(product, price="on request")
            case 12:
                yield product
                yield _dearer(_reworded(product))
            case 19:
                yield replace(product, texts={})
            case _:
                yield product


def _one_in_each_run(share: Fraction, chance: Random) -> Iterator[int]:
    if share:
        for run in itertools.count():
            yield chance.randrange(math.ceil(run / share), math.ceil((run + 1) / share))


def _dearer(product: SampleProduct) -> SampleProduct:
    return replace(product, price=f"{float(product.price) * 1.04:.2f}")


def _reworded(product: SampleProduct) -> SampleProduct:
    texts = {
        language: replace(text, long=f"{text.long} {_WARRANTY[language]}")
        for language, text in product.texts.items()
    }
    return replace(product, texts=texts)


def _with_corrected_feature(product: SampleProduct) -> SampleProduct:
    code = next(code for code, value in product.features.items() if value in _OPPOSITES)
    return replace(product, features=product.features | {code: _OPPOSITES[product.features[code]]})
