"""What an XML reader hands on, so that a check can hold the file against its official XSD."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from lxml import etree

# Stands where a run of features was cut out of a record.
STAND_IN = "datapool.features"


@dataclass(frozen=True, eq=False)
class Dialect:
    """The standard that a file means to follow, and what lies around its records."""

    standard: str
    transaction: str
    namespace: str
    prefixes: dict[str, str]
    # The XML declaration, and the DOCTYPE if it declares entities.
    prolog: bytes
    # The root, with only the header in it.
    top: etree._Element


class Markup(msgspec.Struct, gc=False):
    """A record as it is spelt."""

    dialect: Dialect
    whole: bytes
    # With the stand-in in place of `features`, which are spelt without their end tags.
    source: bytes
    features: Sequence[bytes] = ()
