"""Any XML file as a tree of named values, streamed."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.formats.bmecat.xml import PARSING, Element, text_of
from datapool.formats.tables.nested import TEXT, Part
from datapool.phrases import say
from datapool.settings import Settings

_CHUNK_BYTES = 256 * 1024
_SCHEMA_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"
_ATTRIBUTE_VALUES = etree.XPath("@*", smart_strings=False)
# Descriptions come with HTML that nobody has escaped.
_BLOCKS = frozenset({"p", "br", "ul", "ol", "div", "h1", "h2", "h3", "h4"})
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup", "img"})
_MARKUP = _BLOCKS | _INLINE | {"li", "hr", "table", "thead", "tbody", "tr", "th", "td"}


def xml_tree(path: Path, settings: Settings) -> Iterator[Part]:
    with path.open("rb") as file:
        try:
            stream = _Stream(file, settings)
            yield from stream.parts(stream.root)
        except etree.XMLSyntaxError as error:
            raise _broken(error) from None


class _Stream:
    """Holds little more of the tree than the chunk that was read last."""

    def __init__(self, file: BinaryIO, settings: Settings) -> None:
        _, first = next(etree.iterparse(file, events=("start",), **PARSING))
        if _local(first.tag).lower() in ("html", "table", "workbook"):
            raise UnreadableFile(
                say("The file is a web page or an XML spreadsheet. Open it, and save it as XLSX or CSV.")
            )
        file.seek(0)
        self._file, self._settings, self._ended = file, settings, False
        # The bytes that were fed since a part of the tree was last let go.
        self._held = 0
        self._parser = etree.XMLPullParser(events=("start",), tag=first.tag, **PARSING)
        while not (events := list(self._parser.read_events())):
            self._feed()
        self.root: Element = events[0][1]

    def parts(self, element: Element) -> Iterator[Part]:
        """Of an element that may not have been read to its end."""
        yield from _attributes(element)
        while len(element) or self._is_open(element):
            if len(element) < 2:
                self._feed()
            finished = element[:-1]
            yield from _children(finished)
            if finished:
                count = len(finished)
                del finished
                del element[:count]
                self._held = 0
            elif len(element):
                last = element[0]
                if not self._is_open(last):
                    yield from _children([last])
                elif len(last) and not _has_only_markup(last):
                    yield _local(last.tag), self.parts(last), last.sourceline
                else:
                    continue
                # The parser may still be adding to the text after it.
                while self._is_open(last):
                    self._feed()
                del element[0]
                self._held = 0

    def _is_open(self, element: Element) -> bool:
        return not self._ended and all(one.getnext() is None for one in (element, *element.iterancestors()))

    def _feed(self) -> None:
        if self._ended:
            return
        if self._held > self._settings.max_record_bytes:
            raise UnreadableFile(
                say(
                    "One element is over the limit of {limit:,} bytes. Shorten its text.",
                    limit=self._settings.max_record_bytes,
                )
            )
        if chunk := self._file.read(_CHUNK_BYTES):
            self._held += len(chunk)
            self._parser.feed(chunk)
        else:
            self._ended = True
            self._parser.close()
        # After an undefined entity the parser goes on as if a new document began.
        for error in self._parser.feed_error_log.filter_from_fatals():
            raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)


def _children(elements: list[Element]) -> Iterator[Part]:
    for element in elements:
        if len(element) or element.keys():
            yield _local(element.tag), _parts(element), element.sourceline
        else:
            yield _local(element.tag), element.text or "", element.sourceline


def _parts(element: Element) -> Iterator[Part]:
    yield from _attributes(element)
    if len(element) and not _holds_markup(element):
        yield from _children(element[:])
    elif text := text_of(element):
        yield TEXT, text, None


def _attributes(element: Element) -> Iterator[Part]:
    names = element.keys()
    for name, value in zip(names, _ATTRIBUTE_VALUES(element), strict=True) if names else ():
        if not name.startswith(_SCHEMA_INSTANCE):
            yield f"@{_local(name)}", value, None


def _has_only_markup(element: Element) -> bool:
    return all(_local(inner.tag).lower() in _MARKUP for inner in islice(element.iterdescendants(), 50))


def _holds_markup(element: Element) -> bool:
    if not _has_only_markup(element):
        return False
    texts = (element.text, *(child.tail for child in element))
    return any(text and text.strip() for text in texts) or _local(element[0].tag).lower() in _BLOCKS


def _local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


_local: Callable[[object], str] = lru_cache(maxsize=4096)(_local_name)


def _broken(error: etree.XMLSyntaxError) -> UnreadableFile:
    line, cause = error.lineno or 1, " ".join(error.msg.split()).rpartition(", line ")[0] or error.msg.strip()
    return UnreadableFile(
        say(
            "The XML breaks on line {line}: {cause}. Mend it there or, if it is cut off, send it again.",
            line=line,
            cause=cause[:200],
        ),
        line,
    )
