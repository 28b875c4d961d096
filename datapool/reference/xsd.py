"""Take in a BMEcat XSD. xmlschema is slow to start, so it describes every element here, once."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import xmlschema
from lxml import etree
from msgspec import msgpack
from xmlschema.validators import XsdElement, XsdGroup

from datapool.errors import UnreadableFile
from datapool.reference.schema import Child, Limits, Packed, Shape, standard

# The official ones are about 250 kB.
MAX_XSD_BYTES = 2 * 1024**2
SHOWN_CHOICES = 12

_XS = "{http://www.w3.org/2001/XMLSchema}"
_CODE = re.compile(r"[A-Za-z0-9]{3}")
_EXTENSION_TYPE = re.compile(r"udx[A-Z]+|[a-z]+USER_DEFINED_EXTENSIONS")


class Xsd(NamedTuple):
    standard: str
    namespace: str
    transactions: tuple[str, ...]
    content: bytes


def read_xsd(source: bytes) -> Xsd:
    root = _parse(source)
    names = [element.get("name", "") for element in root.iterfind(f"{_XS}element")]
    namespace = root.get("targetNamespace", "")
    versions = [
        one.get("value", "")
        for path in ("*[@name='typeBMEcat_version']", "*[@name='BMECAT']")
        for one in root.iterfind(f"{path}//{_XS}enumeration")
    ]
    name = standard(namespace, " ".join(versions))
    transactions = tuple(sorted(name for name in names if re.fullmatch("T_[A-Z_]{1,30}", name)))
    if not (name and transactions and "BMECAT" in names):
        raise UnreadableFile("This XSD is not one of BMEcat 1.2, BMEcat 2005 or ETIM BMEcat.")
    if (
        next(root.iter(*(_XS + tag for tag in ("import", "include", "redefine", "override"))), None)
        is not None
    ):
        raise UnreadableFile(
            "This XSD needs other files, which the pool never opens. Add one that is complete in itself."
        )
    etree.strip_elements(root, f"{_XS}annotation")
    _open_extensions(root)
    described = etree.tostring(root).decode()
    _quicken_code_lists(root)
    xsd = etree.tostring(root)
    try:
        etree.XMLSchema(etree.fromstring(xsd))
        model = xmlschema.XMLSchema(described, validation="lax", allow="none")
    except (etree.XMLSchemaParseError, xmlschema.XMLSchemaException) as error:
        raise UnreadableFile(f"This XSD is faulty: {str(error)[:200]}") from None
    return Xsd(name, namespace, transactions, msgpack.encode(Packed(xsd, msgpack.encode(_shapes(model)))))


def _parse(source: bytes) -> etree._Element:
    if len(source) > MAX_XSD_BYTES:
        raise UnreadableFile(f"It is no ZIP file, and over the limit for an XSD of {MAX_XSD_BYTES:,} bytes.")
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(source, parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"It is no ZIP file, and its XML breaks on line {error.lineno}.") from None
    if root.tag != f"{_XS}schema":
        raise UnreadableFile("It is XML, but no XSD. A catalogue is uploaded as a provision.")
    return root


def _open_extensions(root: etree._Element) -> None:
    """BMEcat leaves these types empty for trading partners to fill in, so anything may be there."""
    for declared in root.iterfind(f"{_XS}complexType"):
        if not len(declared) and _EXTENSION_TYPE.fullmatch(declared.get("name", "")):
            anything = {"processContents": "skip", "minOccurs": "0", "maxOccurs": "unbounded"}
            etree.SubElement(etree.SubElement(declared, f"{_XS}sequence"), f"{_XS}any", anything)


def _quicken_code_lists(root: etree._Element) -> None:
    """libxml2 tries an enumeration value by value, which for languages is most of its work."""
    for restriction in root.iterfind(f"{_XS}simpleType/{_XS}restriction"):
        codes = [facet.get("value", "") for facet in restriction.iterfind(f"{_XS}enumeration")]
        prefix, _, base = restriction.get("base", "").rpartition(":")
        is_string = f"{{{restriction.nsmap.get(prefix or None)}}}{base}" == f"{_XS}string"
        if is_string and len(codes) == len(restriction) > SHOWN_CHOICES and all(map(_CODE.fullmatch, codes)):
            del restriction[:]
            etree.SubElement(restriction, f"{_XS}pattern", value=_any_of(sorted(set(codes))))


def _any_of(codes: list[str]) -> str:
    """A pattern that branches letter by letter. The codes are sorted, and of one length."""
    if len(codes) == 1:
        return codes[0]
    branches = (first + _any_of([code[1:] for code in same]) for first, same in groupby(codes, itemgetter(0)))
    return f"({'|'.join(branches)})"


def _shapes(model: xmlschema.XMLSchemaBase) -> list[Shape]:
    types: list[Any] = [None]
    places: dict[int, int] = {}

    def place(element: Any) -> int:
        if id(element.type) not in places:
            places[id(element.type)] = len(types)
            types.append(element.type)
        return places[id(element.type)]

    shapes = [Shape({name: Child(place(one), False, None) for name, one in model.elements.items()})]
    while len(shapes) < len(types):
        described, shape = types[len(shapes)], Shape()
        content = getattr(described, "content", described)
        if isinstance(content, XsdGroup):
            for element, required, at_most in _particles(content, True, 1):
                if again := shape.children.get(element.local_name):
                    again.required, again.at_most = again.required or required, None
                else:
                    shape.children[element.local_name] = Child(place(element), required, at_most)
        else:
            shape.text = _limits(content)
        attributes = getattr(described, "attributes", {})
        shape.attributes = {name: _limits(one.type) for name, one in attributes.items() if name}
        shapes.append(shape)
    return shapes


def _particles(particle: Any, required: bool, at_most: int | None) -> Iterator[tuple[Any, bool, int | None]]:
    required = required and particle.min_occurs > 0
    at_most = at_most and particle.max_occurs and at_most * particle.max_occurs
    if isinstance(particle, XsdElement):
        yield particle, required, at_most
    elif isinstance(particle, XsdGroup):
        for inner in particle:
            yield from _particles(inner, required and particle.model != "choice", at_most)


def _limits(simple: Any) -> Limits:
    choices = [str(choice) for choice in simple.enumeration or ()]
    limits = Limits("", simple.max_length, choices[:SHOWN_CHOICES], len(choices))
    while simple is not None:
        name = simple.local_name or ""
        if simple.name and simple.name.startswith(_XS):
            limits.kind = limits.kind or name
            break
        if name.startswith("dt"):
            limits.kind = limits.kind or name
        if patterns := getattr(simple, "patterns", None):
            limits.pattern = limits.pattern or "|".join(patterns.regexps)
        simple = simple.base_type
    return limits
