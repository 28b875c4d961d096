"""An official XSD: lxml's validator to find breaches, and the shapes that explain them."""

import re
from functools import cached_property

import msgspec
from lxml import etree
from msgspec import msgpack

from datapool.reference.shelf import Label

_ETIM_NAMESPACE = re.compile(r"etim-international\.com/bmecat/(\d)(\d)")
_GUIDELINE = re.compile(r"(\d)(?:\.(\d))?")
_VERSION = re.compile(r"\b(?:1\.2|2005(?:\.\d)?)(?![\d.])")


class Limits(msgspec.Struct, omit_defaults=True):
    """What a text must be."""

    kind: str = ""
    max_length: int | None = None
    choices: list[str] = []
    choice_count: int = 0
    pattern: str | None = None


class Child(msgspec.Struct, array_like=True):
    # Its place in `Schema.shapes`.
    shape: int
    required: bool
    at_most: int | None


class Shape(msgspec.Struct, omit_defaults=True):
    """What an element may hold."""

    children: dict[str, Child] = {}
    text: Limits = msgspec.field(default_factory=Limits)
    attributes: dict[str, Limits] = {}


class Packed(msgspec.Struct):
    xsd: bytes
    shapes: bytes


class Schema:
    def __init__(self, label: Label, content: memoryview) -> None:
        self.title, self.namespace = label.title, label.namespace
        self._packed = msgpack.decode(content, type=Packed)

    @cached_property
    def validator(self) -> etree.XMLSchema:
        return etree.XMLSchema(etree.fromstring(self._packed.xsd))

    @cached_property
    def shapes(self) -> list[Shape]:
        """The first has the global elements as its children."""
        return msgpack.decode(self._packed.shapes, type=list[Shape])


def standard(namespace: str, version: str, guideline: str = "") -> str | None:
    """The name under which a catalogue and its XSD find each other."""
    if etim := _ETIM_NAMESPACE.search(namespace) or _GUIDELINE.match(guideline):
        return f"ETIM BMEcat {etim[1]}.{etim[2] or 0}"
    # Each version's XSD also takes the earlier versions' numbers.
    versions = _VERSION.findall(f"{namespace} {version}")
    return f"BMEcat {max(versions)}" if versions else None
