"""XML as this format needs it: one set of names for all versions, and faults explained by line."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from datapool.errors import UnreadableFile

Element: TypeAlias = etree._Element

# No DTD and no outside entity is ever loaded. libxml2's own limits on depth and text size stay on.
PARSING: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_OLD_NAMES = {"ART_ID": "PROD_ID", "ART_ID_TO": "PROD_ID_TO", "BMEcat": "BMECAT"}
_OLD_NAME = re.compile(
    r"^ARTICLE(?=$|_(DETAILS|FEATURES|ORDER|PRICE|REFERENCE|STATUS|TO_CATALOGGROUP))"
    r"|(?<=_)AID$"
)


@lru_cache(maxsize=4096)
def name_of(tag: Any) -> str:
    """The local name, with BMEcat 1.2's spelt as in 2005."""
    name = str(tag).rpartition("}")[2]
    return _OLD_NAMES.get(name) or _OLD_NAME.sub(lambda old: "PID" if old[0] == "AID" else "PRODUCT", name)


def children(element: Element | None, *names: str) -> list[Element]:
    return [] if element is None else [child for child in element if name_of(child.tag) in names]


def child_text(element: Element | None, *names: str) -> str:
    return next((text for child in children(element, *names) if (text := (child.text or "").strip())), "")


def type_of(element: Element) -> str:
    return element.get("type", "").strip().lower()


def first_fault(path: Path) -> UnreadableFile:
    """Parse the whole file again, since only that gives the first fault and its true line."""
    try:
        for _ in _walk(path):
            pass
    except etree.XMLSyntaxError as error:
        return _explain(error)
    return UnreadableFile("The file's XML is built in a way that cannot be read. Export it again.")


def first_line(path: Path, matches: Callable[[Element], bool]) -> int | None:
    try:
        return next((element.sourceline for element in _walk(path) if matches(element)), None)
    except etree.XMLSyntaxError as error:
        raise _explain(error) from None


def _walk(path: Path) -> Iterator[Element]:
    with path.open("rb") as file:
        for event, element in etree.iterparse(file, events=("start", "end"), **PARSING):
            if event == "start":
                yield element
            else:
                forget(element)


def forget(element: Element) -> None:
    """Free a finished element of a document that is still being parsed."""
    element.clear()
    if (parent := element.getparent()) is not None and (before := element.getprevious()) is not None:
        parent.remove(before)


def _explain(error: etree.XMLSyntaxError) -> UnreadableFile:
    cause = re.sub(r",? line \d+, column \d+$", "", error.msg.strip()).strip()
    if re.search("Premature end|not finished|not terminated|end of (Start )?Tag", cause, re.IGNORECASE):
        advice = "The file seems to be cut off: export and send it again."
    elif re.search("encoding|UTF-8", cause, re.IGNORECASE):
        advice = "Save the file as UTF-8, or name its real encoding in its first line."
    elif re.search("entity", cause, re.IGNORECASE):
        advice = "Write & as &amp;, and other characters as they are."
    else:
        advice = "Mend the XML there, or export the catalogue again."
    return UnreadableFile(f"The XML breaks on line {error.lineno}: {cause[:200]}. {advice}", error.lineno)
