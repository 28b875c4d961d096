"""Seeded, believable products."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from datapool.samples.companies import Company, Maker
from datapool.samples.families import Bilingual, Family, families, variants


@dataclass(frozen=True)
class Text:
    short: str
    long: str
    keywords: tuple[str, ...]


@dataclass(frozen=True)
class SampleProduct:
    """Values are text, as a file has them, so that they can be wrong too."""

    number: str
    gtin: str
    box_gtin: str
    family: Family
    maker: Maker
    maker_number: str
    series: str
    texts: dict[str, Text]
    features: dict[str, str]
    price: str
    box_price: str | None
    net_price: str | None
    kilograms: str
    delivery_days: int
    similar_numbers: tuple[str, ...]
    similar_maker_numbers: tuple[str, ...]


def products(company: Company, count: int, seed: int, start: int = 0) -> Iterator[SampleProduct]:
    """Products `start` onwards. Each depends on the company, the seed and its own index alone."""
    lines = [(maker, family) for maker in company.makers for family in families(maker.trade)]
    for index in range(start, start + count):
        maker, family = lines[index % len(lines)]
        chance = Random(f"{company.code}/{seed}/{index}")
        variant = chance.choice(variants(family))
        series = chance.choice(maker.series)
        price = family.price * variant.factor * chance.uniform(0.85, 1.25)
        earlier_in_line = range(index - len(lines), -1, -len(lines))
        line_code = f"{maker.brand[0]}{family.code}"
        yield SampleProduct(
            number=_number(index),
            gtin=company.gtin(index),
            box_gtin=company.box_gtin(index),
            family=family,
            maker=maker,
            maker_number=f"{line_code}-{index + 1000}",
            series=series,
            texts=_texts(family, variant.short, variant.long, f"{maker.brand} {series}"),
            features={code: chance.choice(values) for code, values in variant.possible_values.items()},
            price=f"{price:.2f}",
            box_price=f"{price * 0.92:.2f}" if family.per_box > 1 and chance.random() < 0.3 else None,
            net_price=f"{price * chance.uniform(0.55, 0.8):.2f}" if chance.random() < 0.5 else None,
            kilograms=f"{family.kilograms * variant.factor:.3f}",
            delivery_days=chance.choice((1, 1, 2, 3, 5, 10)),
            similar_numbers=tuple(map(_number, similar := earlier_in_line[: chance.randrange(3)])),
            similar_maker_numbers=tuple(f"{line_code}-{other + 1000}" for other in similar),
        )


def _number(index: int) -> str:
    return f"{index + 100_001:07}"


def _texts(family: Family, short: Bilingual, long: Bilingual, series: str) -> dict[str, Text]:
    return {
        "eng": Text(f"{short[0]}, {series}", f"{long[0]} Part of the {series} range.", family.keywords[0]),
        "dut": Text(f"{short[1]}, {series}", f"{long[1]} Uit de serie {series}.", family.keywords[1]),
    }
