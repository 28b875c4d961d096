"""What a later delivery of a catalogue looks like: some changes, and some mistakes."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from datapool.samples.generator import SampleProduct

_WARRANTY = {"eng": "Now with a five-year warranty.", "dut": "Nu met vijf jaar garantie."}
_LEVER = "EV020000"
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
    """Spoil seven of the first twenty products, in ways that raise no question."""
    for position, product in enumerate(products):
        match position:
            case 2 | 9 | 16:
                yield replace(product, gtin=f"{product.gtin[:-1]}{(int(product.gtin[-1]) + 1) % 10}")
            case 5:
                yield replace(product, price="on request")
            case 7:
                yield _with_feature(product, lambda value: value.startswith("EV"), _LEVER)
            case 12:
                yield _with_feature(product, str.isdecimal, "n/a")
            case 19:
                yield replace(product, texts={})
            case _:
                yield product


def with_doubts(products: Iterable[SampleProduct]) -> Iterator[SampleProduct]:
    """Of each thirty products, ten are missing, two have another number, and two a price in cents."""
    for position, product in enumerate(products):
        match position % 30:
            case 0 | 1:
                yield replace(product, number=f"N-{product.number}")
            case 2 | 3:
                yield replace(
                    product,
                    price=_in_cents(product.price),
                    box_price=product.box_price and _in_cents(product.box_price),
                    net_price=product.net_price and _in_cents(product.net_price),
                )
            case place if place < 20:
                yield product


def _in_cents(price: str) -> str:
    return str(int(price.replace(".", "")))


def _with_feature(product: SampleProduct, fits: Callable[[str], bool], value: str) -> SampleProduct:
    """The first feature whose value fits gets another."""
    code = next(code for code, old in product.features.items() if fits(old))
    return replace(product, features=product.features | {code: value})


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
