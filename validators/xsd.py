"""Hold a record or a header against an XSD. Only what is built wrongly costs more than one pass of lxml."""

from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

from datapool.records.markup import STAND_IN, Dialect, Markup
from datapool.reference import Reference
from datapool.reference.schema import Schema
from datapool.validators.framework import Breach
from datapool.validators.xsd_messages import explain

KEPT_SPELLINGS = 100_000
# lxml counts an element's siblings for each breach, so a longer run is judged by its start.
MAX_REPEATS = 2_000
LARGE_RECORD_BYTES = 100_000

_STAND_IN = f"<{STAND_IN}/>".encode()
_A_FEATURE = b"<FEATURE><FNAME>EF000001</FNAME><FVALUE>1</FVALUE>"


class Validation:
    """Of one file. It is read as if it were in the XSD's namespace."""

    def __init__(self, dialect: Dialect, schema: Schema) -> None:
        self.dialect, self.schema = dialect, schema
        self._parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)
        self._prefixes = {
            prefix: schema.namespace if uri == dialect.namespace and schema.namespace else uri
            for prefix, uri in dialect.prefixes.items()
        }
        declared = "".join(f" xmlns:{prefix}={quoteattr(uri)}" for prefix, uri in self._prefixes.items())
        start = f"<{dialect.transaction} xmlns={quoteattr(schema.namespace)}{declared}>"
        self._start = dialect.prolog + start.encode("ascii", "xmlcharrefreplace")
        self._end = f"</{dialect.transaction}>".encode()
        self._valid_features: set[bytes] = set()

    def of_record(self, markup: Markup, line: int) -> Iterator[Breach]:
        source = markup.whole
        if markup.features and self._all_valid([_A_FEATURE, *markup.features]):
            source = markup.source.replace(_STAND_IN, _A_FEATURE + b"</FEATURE>", 1)
        transaction = self._parse(source)
        if b"xmlns" in source:
            self._adopt(transaction)
        if len(source) > LARGE_RECORD_BYTES:
            _shorten_runs(transaction)
        for error, element in self._errors(transaction):
            # The transaction is ours, and lacks the file's attributes.
            if element is not transaction:
                yield explain(self.schema, error, element, line - 1 - self._start.count(b"\n"))

    def of_header(self) -> Iterator[Breach]:
        top = deepcopy(self.dialect.top)
        self._adopt(top)
        _shorten_runs(top)
        for error, element in self._errors(top):
            if element is not top or error.type_name != "SCHEMAV_ELEMENT_CONTENT":
                yield explain(self.schema, error, element, 0)

    def _all_valid(self, features: list[bytes]) -> bool:
        """Each spelling is validated once, and one valid feature then stands for the run."""
        if self._valid_features.issuperset(features):
            return True
        if len(self._valid_features) > KEPT_SPELLINGS:
            self._valid_features.clear()
        for feature in set(features) - self._valid_features:
            if not self.schema.validator.validate(self._parse(feature + b"</FEATURE>")[0]):
                return False
            self._valid_features.add(feature)
        return True

    def _parse(self, source: bytes) -> etree._Element:
        return etree.fromstring(b"%b%b%b" % (self._start, source, self._end), self._parser)

    def _adopt(self, root: etree._Element) -> None:
        own = {"", self.dialect.namespace}
        for element in root.iter(etree.Element):
            namespace, _, name = str(element.tag).lstrip("{").rpartition("}")
            if namespace in own:
                element.tag = f"{{{self.schema.namespace}}}{name}"

    def _errors(self, root: etree._Element) -> Iterator[tuple[Any, etree._Element]]:
        validator = self.schema.validator
        if validator.validate(root):
            return
        for error in validator.error_log:
            element = root
            for step in (error.path or "").split("/")[2:]:
                element = _child_at(element, step)
            yield error, element


@lru_cache(maxsize=1)
def validation(dialect: Dialect, reference: Reference) -> Validation | None:
    schema = reference.schema(dialect)
    return Validation(dialect, schema) if schema else None


def _child_at(parent: etree._Element, step: str) -> etree._Element:
    """A step of libxml2's paths: `*[2]` in a default namespace, and else `prefix:NAME[2]` or `NAME[2]`."""
    name, _, position = step.rstrip("]").partition("[")
    prefix, _, local = name.rpartition(":")
    children = [
        child for child in parent.iterchildren("{*}" + local) if name == "*" or (child.prefix or "") == prefix
    ]
    return next(iter(children[int(position or 1) - 1 :]), parent)


def _shorten_runs(root: etree._Element) -> None:
    for parent in [element for element in root.iter() if len(element) > MAX_REPEATS]:
        for child in parent[MAX_REPEATS:]:
            if (before := child.getprevious()) is not None and before.tag == child.tag:
                parent.remove(child)
