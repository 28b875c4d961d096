"""All of a catalogue that is not a record: header, transaction, category tree and group maps."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NoReturn

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.formats.bmecat import xml
from datapool.formats.bmecat.header import Header, read_header
from datapool.formats.bmecat.xml import Element, child_text, name_of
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

    def __init__(self, path: Path) -> None:
        self.header: Header | None = None
        self.transaction: str | None = None
        self.version = ""
        self.namespaces: dict[Any, str] = {}
        # By article number: each category's code, and whether the article joins or leaves it.
        self.group_maps: dict[str, dict[str, bool]] = defaultdict(dict)
        self._groups: dict[str, tuple[str, str]] = {}
        self._paths: dict[str, list[str]] = {}
        self._path = path
        self._parser = etree.XMLPullParser(events=("start", "end"), **xml.PARSING)
        self._open: list[str] = []
        self._whole = 0
        self._after_record = False

    def feed(self, data: bytes) -> None:
        if self._after_record and data.isspace():
            return
        self._after_record = False
        self._parser.feed(data)
        self._take_events()

    def mark_record(self) -> None:
        """A stand-in shows where a run of records lies."""
        if not self._after_record:
            self.feed(f"<{_RECORD_MARK}/>".encode())
            self._after_record = True

    def close(self) -> None:
        self._parser.close()
        self._take_events()

    def category_path(self, code: str) -> list[str]:
        if code not in self._paths:
            names: list[str] = []
            step, seen = code, set()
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
                root = "PRODUCT" if name == _RECORD_MARK else name
                raise UnreadableFile(
                    f"The file is XML, but its root is {root}, not BMECAT. Send a BMEcat file."
                )
            self.version = element.get("version", "")
        elif len(self._open) == 1 and name in TRANSACTIONS and not self.transaction:
            self.transaction, self.namespaces = name, dict(element.nsmap)
        elif len(self._open) == 1 and (name != "HEADER" or self.header):
            self._misplaced(name, "A catalogue has one HEADER and one transaction, such as T_NEW_CATALOG.")
        elif self._open[-1] in TRANSACTIONS and len(self._open) == 2:
            # Passing over it could make a record look missing, and remove it from MASTER.
            if name not in _BESIDE_RECORDS:
                self._misplaced(name, "It lies outside every PRODUCT or ARTICLE: move it into its record.")
        elif name == _RECORD_MARK:
            self._misplaced(name, "Records belong directly in the transaction, such as T_NEW_CATALOG.")

    def _misplaced(self, name: str, advice: str) -> NoReturn:
        path = [*self._open, "PRODUCT" if name == _RECORD_MARK else name]
        spelt = path[-1]

        def is_it(element: Element) -> bool:
            nonlocal spelt
            if name_of(element.tag) != path[-1]:
                return False
            spelt = etree.QName(element).localname
            return [name_of(above.tag) for above in element.iterancestors()][::-1] == path[:-1]

        line = xml.first_line(self._path, is_it)
        raise UnreadableFile(f"{spelt} on line {line} is out of place. {advice}", line)

    def _read(self, name: str, element: Element) -> None:
        if name == _GROUP_MAP:
            number = values.code(child_text(element, "PROD_ID"))
            if number and (group := values.line(child_text(element, "CATALOG_GROUP_ID"))):
                joins = element.get("mode", "").strip().lower() != "delete"
                self.group_maps[number][group] = joins
        elif name == "CATALOG_STRUCTURE":
            # The root only names the tree itself.
            title = "" if xml.type_of(element) == "root" else self._group_name(element)
            self._groups[child_text(element, "GROUP_ID")] = (title, child_text(element, "PARENT_ID"))
        elif len(self._open) == 1:
            self.header = read_header(element)

    def _group_name(self, group: Element) -> str:
        default = self.header.defaults.language if self.header else ""
        names = xml.children(group, "GROUP_NAME")
        names.sort(key=lambda name: values.language(name.get("lang") or default) != default)
        return (names and values.line(names[0].text or "")) or ""
