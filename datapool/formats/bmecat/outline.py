"""All of a catalogue that is not a record: header, transaction, category tree and group maps."""

from collections import defaultdict
from copy import deepcopy
from typing import Any, NoReturn

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.formats.bmecat import xml
from datapool.formats.bmecat.header import Header, read_header
from datapool.formats.bmecat.xml import Element, child_text, name_of
from datapool.formats.nesting import too_deep
from datapool.phrases import Phrase, say
from datapool.records import values

TRANSACTIONS = ("T_NEW_CATALOG", "T_UPDATE_PRODUCTS", "T_UPDATE_PRICES", "T_NEW_PRODUCTDATA")
MAX_CATEGORY_DEPTH = 50

_RECORD_MARK = "datapool.record"
_GROUP_MAP = "PRODUCT_TO_CATALOGGROUP_MAP"
_BESIDE_RECORDS = frozenset(
    {
        _RECORD_MARK,
        _GROUP_MAP,
        "CATALOG_GROUP_SYSTEM",
        "CLASSIFICATION_SYSTEM",
        "FEATURE_SYSTEM",
        "FORMULAS",
        "IPP_DEFINITIONS",
        "USER_DEFINED_EXTENSIONS",
    }
)
_READ_WHOLE = frozenset({"HEADER", "CATALOG_STRUCTURE", _GROUP_MAP})


class Outline:
    """Is fed the bytes between the records, which also proves that those are well-formed."""

    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth
        self.header: Header | None = None
        self.transaction: str | None = None
        self.version = ""
        # A copy of the root, with only the header in it.
        self.top = etree.Element("BMECAT")
        self.namespaces: dict[Any, str] = {}
        # By article number: each category's code, and whether the article joins or leaves it.
        self.group_maps: dict[str, dict[str, bool]] = defaultdict(dict)
        # In an update, a group map may be all that is said of an article.
        self.group_map_lines: dict[str, int] = {}
        self._groups: dict[str | None, tuple[str, str | None]] = {}
        self._paths: dict[str, list[str]] = {}
        self._lines_fed = self._lines_left_out = 0
        self._parser = etree.XMLPullParser(events=("start", "end"), **xml.PARSING)
        self._open: list[str] = []
        self._whole = 0
        self._after_record = False

    def feed(self, data: bytes, line: int) -> None:
        self._after_record = False
        self._lines_left_out = line - 1 - self._lines_fed
        self._lines_fed += data.count(b"\n")
        try:
            self._parser.feed(data)
        finally:  # A wrong root, such as a web page's, says more than a later fault.
            self._take_events()

    def mark_record(self, line: int) -> None:
        """A stand-in shows where a run of records lies."""
        if not self._after_record:
            self.feed(f"<{_RECORD_MARK}/>".encode(), line)
            self._after_record = True

    def close(self) -> None:
        self._parser.close()
        self._take_events()

    def category_path(self, code: str) -> list[str]:
        if code not in self._paths:
            names: list[str] = []
            step: str | None = code
            seen: set[str | None] = set()
            while step in self._groups and step not in seen and len(seen) < MAX_CATEGORY_DEPTH:
                seen.add(step)
                name, step = self._groups[step]
                names.append(name)
            self._paths[code] = [name for name in reversed(names) if name]
        return self._paths[code]

    def _take_events(self) -> None:
        events: Any = self._parser.read_events()
        for event, element in events:
            name = name_of(element.tag)
            if event == "start":
                if len(self._open) < 3 or name == _RECORD_MARK:
                    self._check_place(name, element)
                self._open.append(name)
                if len(self._open) > self._max_depth:
                    raise too_deep(self._line(element), self._max_depth)
                self._whole += name in _READ_WHOLE
                continue
            self._open.pop()
            if name in _READ_WHOLE:
                self._whole -= 1
                self._read(name, element)
            if not self._whole:
                xml.forget(element)

    def _check_place(self, name: str, element: Element) -> None:
        if not self._open:
            if name != "BMECAT":
                root = say("a single record") if name == _RECORD_MARK else xml.spelt_name(element)
                raise UnreadableFile(
                    say(
                        "The file is XML, but its root is {root}, not BMECAT. Send a BMEcat file.", root=root
                    ),
                    self._line(element),
                )
            self.version = element.get("version", "")
        elif len(self._open) == 2 and self._open[-1] in TRANSACTIONS:
            # Passing over it could make a record look missing, and remove it from MASTER.
            if name not in _BESIDE_RECORDS:
                self._misplaced(
                    element, say("It lies outside every PRODUCT or ARTICLE: move it into its record.")
                )
        elif name == _RECORD_MARK:
            self._misplaced(
                element, say("Records belong directly in the transaction, such as T_NEW_CATALOG.")
            )
        elif len(self._open) == 1:
            if name in TRANSACTIONS and not self.transaction:
                self.transaction, self.namespaces = name, dict(element.nsmap)
            elif name != "HEADER" or self.header or self.transaction:
                self._misplaced(
                    element,
                    say("A catalogue has one HEADER and then one transaction, such as T_NEW_CATALOG."),
                )

    def _misplaced(self, element: Element, advice: Phrase) -> NoReturn:
        name = say("The record") if name_of(element.tag) == _RECORD_MARK else xml.spelt_name(element)
        line = self._line(element)
        raise UnreadableFile(
            say("{name} on line {line} is out of place. {advice}", name=name, line=line, advice=advice), line
        )

    def _line(self, element: Element) -> int:
        # libxml2 only estimates an element's line past 65,535, so a stand-in's is counted here.
        fed = self._lines_fed + 1 if name_of(element.tag) == _RECORD_MARK else element.sourceline or 1
        return fed + self._lines_left_out

    def _read(self, name: str, element: Element) -> None:
        if name == _GROUP_MAP:
            number = values.code(child_text(element, "PROD_ID"))
            if number and (group := values.line(child_text(element, "CATALOG_GROUP_ID"))):
                self.group_maps[number][group] = xml.mode_of(element) != "delete"
                if self.transaction == "T_UPDATE_PRODUCTS":
                    self.group_map_lines.setdefault(number, self._line(element))
        elif name == "CATALOG_STRUCTURE":
            if code := values.line(child_text(element, "GROUP_ID")):
                # The root only names the tree itself.
                title = "" if xml.type_of(element) == "root" else self._group_name(element)
                self._groups[code] = (title, values.line(child_text(element, "PARENT_ID")))
        elif len(self._open) == 1:
            self.header = read_header(element)
            self.top = deepcopy(element.getroottree().getroot())
            # The parser has read ahead.
            del self.top[1:]

    def _group_name(self, group: Element) -> str:
        default = self.header.defaults.language if self.header else ""
        names = xml.children(group, "GROUP_NAME")
        names.sort(key=lambda name: values.language(name.get("lang") or default) != default)
        return (names and values.line(names[0].text or "")) or ""
