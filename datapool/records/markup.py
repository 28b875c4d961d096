"""What an XML reader hands on, so that a check can hold the file against its official XSD."""

from collections.abc import Sequence
from dataclasses import dataclass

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


class Markup:
    """A record as it is spelt. A run of plain `features`, each without its end tag, may be cut out."""

    __slots__ = ("dialect", "features", "source", "whole")

    def __init__(self, dialect: Dialect, whole: bytes, source: bytes, features: Sequence[bytes] = ()) -> None:
        self.dialect, self.whole, self.source, self.features = dialect, whole, source, features

    def __eq__(self, other: object) -> bool:
        """Entries are compared by what they say, however they are spelt."""
        return isinstance(other, Markup)
