"""The values by which a product is filtered, in the form in which they are stored beside its document."""

import re
from functools import lru_cache

from datapool.records.model import ETIM, AnyRecord, Product

# Each value has a line: `EF000889=EV000074`, or for a number or a range `EF000227#16` and `EF007515#-25 55`.
CHOICE, NUMBER = "=", "#"

is_number = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?").fullmatch
is_feature_code = re.compile(r"[A-Za-z0-9_]{1,40}").fullmatch


def facet_values(record: AnyRecord) -> tuple[str | None, str | None, str | None]:
    """The brand, else the manufacturer; the ETIM class; and its features."""
    if not isinstance(record, Product):
        return None, None, None
    brand, etim = record.brand or record.manufacturer, record.classifications.get(ETIM)
    if not etim or not etim.code:
        return brand, None, None
    return brand, etim.code, "".join([_lines(one.code, *one.values) for one in etim.features]) + "\n"


@lru_cache(maxsize=65_536)
def _lines(code: str | None, *values: str) -> str:
    if not code or not is_feature_code(code):
        return ""
    if 1 <= len(values) <= 2 and all(map(is_number, values)):
        return f"\n{code}{NUMBER}{' '.join(sorted(values, key=float))}"
    return "".join(f"\n{code}{CHOICE}{' '.join(value.split())}" for value in values)
