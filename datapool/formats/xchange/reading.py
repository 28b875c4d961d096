"""The shapes in which xChange gives values: sections, lists, and texts by language."""

import re
from collections.abc import Iterator

from datapool.formats.named_values import Node, Taking
from datapool.formats.xchange.header import Header
from datapool.formats.xchange.scanner import NEW_LINE
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Partial
from datapool.records.model import (
    EXPIRED,
    ON_HOLD,
    PHASING_IN,
    PHASING_OUT,
    REGULAR,
    Article,
    Language,
    Product,
    Texts,
)

STATUSES = {
    "PRE-LAUNCH": PHASING_IN,
    "ACTIVE": REGULAR,
    "ON HOLD": ON_HOLD,
    "PLANNED WITHDRAWAL": PHASING_OUT,
    "OBSOLETE": EXPIRED,
}
_BEFORE_VALUE = re.compile(rb'[\s:\["]*+')
_SINGLE = frozenset({str, int, bool, type(None)})
_ONLY_OBJECTS = frozenset({dict})


class Reading[R: (Product, Article)](Taking[R]):
    def __init__(self, partial: Partial[R], source: bytes, line: int, header: Header) -> None:
        Taking.__init__(self, partial, line)
        self.source, self.header = source, header

    def line_of(self, name: str, text: str) -> int:
        """Where the value first follows its name."""
        source = self.source
        if NEW_LINE not in source:
            return self.entry.line
        spelt, label = text.encode(), b'"%b"' % name.encode()
        first = start = source.find(label)
        while start >= 0:
            between = _BEFORE_VALUE.match(source, start + len(label))
            if between and source.startswith(spelt, between.end()):
                first = between.end()
                break
            start = source.find(label, start + 1)
        return self.entry.line + source.count(b"\n", 0, max(first, 0))

    def section(self, node: Node, name: str) -> Node:
        given = node.pop(name, None)
        if type(given) is dict:
            return given
        if given:
            self.flaw("structure", name, name, given, say("is not an object, in {{ }}"))
        return {}

    def objects(self, node: Node, name: str) -> list[Node]:
        """Some programs write a list of one as that one."""
        given = node.pop(name, None)
        if type(given) is list and (
            type(given[0]) is dict if len(given) == 1 else _ONLY_OBJECTS.issuperset(map(type, given))
        ):
            return given
        if type(given) is dict:
            return [given]
        if given:
            self.flaw("structure", name, name, given, say("is not a list of objects"))
        return []

    def each(self, node: Node, path: str) -> Iterator[tuple[Node, str]]:
        """The objects in the list that the path ends on, with their paths. What is left of each is kept."""
        for place, one in enumerate(self.objects(node, path.rpartition("/")[2]), 1):
            yield one, (own := f"{path}/{place}")
            if one:
                self.keep(own, one)

    def every(self, node: Node, name: str) -> list[str]:
        """A list of single values. Anything else stays in the node."""
        given = node.get(name)
        listed = given if type(given) is list else [given]
        if not _SINGLE.issuperset(map(type, listed)):
            return []
        node.pop(name, None)
        return [str(one) for one in listed if one is not None]

    def singled(self, node: Node, name: str, path: str) -> Node:
        """Leaves the first of a list in the node, and keeps the others."""
        if type(given := node.get(name)) is list:
            node[name] = given[0] if given else None
            if len(given) > 1:
                self.keep(path, {name: given[1:]})
        return node

    def language(self, node: Node, name: str) -> Language:
        given = node.get(name)
        if type(given) is str and given:
            del node[name]
            return values.language(given)
        return self.header.languages[0]

    def by_language(self, node: Node, path: str, part: str) -> dict[Language, str]:
        """Of two for one language, such as en-GB and en-US, the second is kept under `extra`."""
        found: dict[Language, str] = {}
        if (name := path.rpartition("/")[2]) in node:
            for one, _ in self.each(node, path):
                spelt = dict(one)
                language, text = self.language(one, "Language"), self.take(one, name, part, values.line)
                if text and found.setdefault(language, text) != text:
                    one |= spelt
        return found

    def descriptions(self, details: Node, of: str) -> Iterator[tuple[Language, Texts, Node]]:
        """`of` is Product or Item. The caller may take more from each node."""
        seen = set()
        for one, _ in self.each(details, f"{of}Details/{of}Descriptions"):
            spelt = one.get("DescriptionLanguage")
            if (language := self.language(one, "DescriptionLanguage")) not in seen:
                seen.add(language)
                part = f"texts.{language}.short"
                minimal = self.take(one, f"Minimal{of}Description", part, line)
                main = self.take(one, f"UniqueMain{of}Description", part, line) or minimal
                yield language, Texts(main, very_short=None if _repeats(minimal, main) else minimal), one
            if one:
                one["DescriptionLanguage"] = spelt

    def status(self, details: Node, name: str) -> str:
        given = self.code(details, name, "status_code")
        return STATUSES.get(given.upper(), given[:200]) if given else REGULAR


def _repeats(minimal: str | None, main: str | None) -> bool:
    """Also if it is only the main text cut short."""
    return minimal == main or bool(minimal and main and minimal[-1] == "…" and main.startswith(minimal[:-1]))


def line(text: str) -> str | None:
    return None if text.strip() == "-" else values.line(text)


def paragraphs(text: str) -> str | None:
    return None if text.strip() == "-" else values.paragraphs(text)


def covered(parts: set[str], by_language: set[str], header: Header) -> frozenset[str]:
    """A mutation covers only its own languages."""
    if header.type == "complete":
        return frozenset(parts | by_language)
    return frozenset(parts | {f"{field}.{one}" for field in by_language for one in header.languages})
