"""XML as this format needs it: one set of names for all versions, and faults explained by line."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO
from xml.sax.saxutils import unescape

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.formats.nesting import TOO_DEEP_FOR_LIBXML2, too_deep
from datapool.phrases import say

type Element = etree._Element

# No DTD and no outside entity is ever loaded. libxml2's own limits on depth and text size stay on.
# `remove_blank_text` would be faster, but joins the words of `<b>a</b> <i>b</i>`.
PARSING: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_OLD_NAMES = {"ART_ID": "PROD_ID", "ART_ID_TO": "PROD_ID_TO", "BMEcat": "BMECAT"}
_OLD_NAME = re.compile(r"^ARTICLE(?=$|_)|(?<=_)AID$")
_ATTRIBUTE_VALUES = etree.XPath("@*", smart_strings=False)
_EDGE_BYTES = 64 * 1024
_ROOT_END = re.compile(rb"</(?:[\w.-]++:)?BMECAT\s*+>", re.IGNORECASE)
_FALSE_UTF_16 = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']UTF-?16""", re.IGNORECASE)
# By words of libxml2's message.
_ADVICE = {
    "encoding|UTF-8": say("Save the file as UTF-8, or name its real encoding in its first line."),
    "entity": say("Write & as &amp;, and other characters as they are."),
    "limit exceeded|too (long|big)": say("Keep each text under 10 MB."),
    "": say("Mend the XML there, or export the catalogue again."),
}


def _name_of(tag: Any) -> str:
    """The local name, with BMEcat 1.2's spelt as in 2005."""
    name = str(tag).rpartition("}")[2]
    return _OLD_NAMES.get(name) or _OLD_NAME.sub(lambda old: "PID" if old[0] == "AID" else "PRODUCT", name)


name_of: Callable[[Any], str] = lru_cache(maxsize=4096)(_name_of)


def spelt_name(element: Element) -> str:
    """The local name as the file has it, for messages."""
    return str(element.tag).rpartition("}")[2]


def attributes(element: Element) -> Iterator[tuple[str, str]]:
    """`Element.items` looks each value up by its name, which takes quadratic time."""
    return zip(map(name_of, element.keys()), _ATTRIBUTE_VALUES(element), strict=True)


def text_of(element: Element) -> str:
    """The text, with any markup that the supplier did not escape."""
    if not len(element):
        return element.text or ""
    # A copy has no ancestors whose namespaces would be written into the markup.
    element = deepcopy(element)
    for inner in element.iter():
        inner.tag = spelt_name(inner)
    etree.cleanup_namespaces(element)
    markup = "".join(etree.tostring(child, encoding="unicode") for child in element)
    return (element.text or "") + unescape(markup)


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else [child for child in element[:] if name_of(child.tag) == name]


def child_text(element: Element | None, name: str) -> str:
    """The first text that is not blank."""
    for child in () if element is None else element:
        if name_of(child.tag) == name and (text := (child.text or "").strip()):
            return text
    return ""


def type_of(element: Element) -> str:
    return element.get("type", "").strip().lower()


def mode_of(element: Element) -> str:
    return element.get("mode", "").strip().lower()


def forget(element: Element) -> None:
    """Free a finished element of a document that is still being parsed."""
    element.clear(keep_tail=True)
    if (parent := element.getparent()) is not None and (before := element.getprevious()) is not None:
        parent.remove(before)


def first_fault(path: Path, max_depth: int) -> UnreadableFile:
    with path.open("rb") as file:
        fault = _first_error(file)
        if not fault:
            return UnreadableFile(
                say("The file's XML is built in a way that cannot be read. Export it again.")
            )
        file.seek(0)
        head = file.read(_EDGE_BYTES)
        file.seek(max(0, path.stat().st_size - _EDGE_BYTES))
        tail = file.read().replace(b"\0", b"")
    message, line = fault
    if TOO_DEEP_FOR_LIBXML2 in message:
        return too_deep(line, max_depth)
    cause = re.sub(r",? (try|use) XML_PARSE_HUGE.*|, see xml\w+", "", " ".join(message.split())).rstrip(" .!")
    named = (
        say("It declares the encoding UTF-16, but is not saved in it")
        if _FALSE_UTF_16.match(head)
        else cause[:200]
    )
    if _ROOT_END.search(tail):
        advice = next(
            advice for words, advice in _ADVICE.items() if re.search(words, str(named), re.IGNORECASE)
        )
    else:
        advice = say(
            "The file does not end with </BMECAT>, so it seems to be cut off: export and send it again."
        )
    return UnreadableFile(
        say("The XML breaks on line {line}: {cause}. {advice}", line=line, cause=named, advice=advice), line
    )


def _first_error(file: BinaryIO) -> tuple[str, int] | None:
    """Parse the whole file again, since only that gives the first fault and its true line."""
    parsing, raised = etree.iterparse(file, **PARSING), None
    try:
        for _, element in parsing:
            forget(element)
    except etree.XMLSyntaxError as error:
        raised = error.msg, error.lineno or 1
    # After an undefined entity lxml raises a later error, or one without a line.
    return next(((error.message, error.line) for error in parsing.error_log.filter_from_errors()), raised)
