"""A catalogue of another shape, as wholesalers write them.

It is indented, and has named features with a unit and an order, scale prices, and a category tree.
"""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from datapool import samples
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct

SCALE = {10: 0.95, 50: 0.9, 250: 0.85}

_FEATURE = re.compile(r"<FNAME>EF0*(\d+)</FNAME>(.*?)(<FVALUE_DETAILS>.*)?</FEATURE>")
_NUMERIC = re.compile(r">-?[\d.]+<")
_CUSTOMER_PRICE = re.compile(
    r'(<PRODUCT_PRICE price_type="net_customer"><PRICE_AMOUNT>)([\d.]+)(.*D>)1(<.*\n)'
)


def write_wholesale(path: Path, company: Company, products: Iterable[SampleProduct]) -> None:
    samples.write_catalogue(plain := path.with_suffix(".plain"), company, products, categories=True)
    order = itertools.count(1)

    def named(feature: re.Match[str]) -> str:
        unit = "<FUNIT>mm</FUNIT>" if _NUMERIC.search(feature[2]) else ""
        values = feature[2].replace(">EV", ">Variant ")
        return f"<FNAME>Property {feature[1]}</FNAME>{values}{unit}<FORDER>{next(order)}</FORDER></FEATURE>"

    with plain.open() as source, path.open("w", newline="\r\n") as target:
        for line in source:
            if line.startswith("</PRODUCT>"):
                order = itertools.count(1)
            line = _FEATURE.sub(named, line.replace("ETIM-10.0", "ECLASS-13.0"))
            target.write(_CUSTOMER_PRICE.sub(_scaled, line).replace("><", ">\n<").replace("\n", "\n\t\t\t"))
    plain.unlink()


def _scaled(price: re.Match[str]) -> str:
    steps = (
        f"{price[1]}{float(price[2]) * share:.2f}{price[3]}{least}{price[4]}"
        for least, share in SCALE.items()
    )
    return price[0] + "".join(steps)
