"""How a record's elements are read: each child has a rule, or is kept under `extra`."""

from collections.abc import Callable
from typing import Any, TypeAlias

from lxml import etree

from datapool.formats.bmecat.header import Defaults
from datapool.formats.bmecat.xml import Element, name_of
from datapool.records import values
from datapool.records.entry import Entry, Flaw, Partial
from datapool.records.model import Article, Language, Product, Texts, blank_article, blank_product

# Takes the reading, the object being filled, and the element.
Rule: TypeAlias = Callable[["Reading", Any, Element], None]
Rules: TypeAlias = dict[str, Rule]
Convert: TypeAlias = Callable[[str], Any]

# Found anywhere else than in their place, these show that an end tag has slipped.
_SECTIONS = frozenset({"PRODUCT", "PRODUCT_DETAILS", "PRODUCT_ORDER_DETAILS", "PRODUCT_PRICE_DETAILS"})
_EXTENSIONS = "USER_DEFINED_EXTENSIONS"


class Reading:
    """One record on its way from elements to an entry."""

    def __init__(self, record: Element, defaults: Defaults, line: int) -> None:
        self.record = record
        self.defaults = defaults
        self.product: Partial[Product] = Partial(blank_product(), frozenset())
        self.article: Partial[Article] = Partial(blank_article(), frozenset())
        self.entry = Entry(None, line)
        self.texts: dict[Language, Texts] = {}
        self.extra: dict[str, list[Any]] = {}
        self.set_aside: list[Element] = []
        self._line_shift = line - (record.sourceline or 1)

    def fill(self, target: Any, element: Element, rules: Rules) -> None:
        for child in element:
            rule = rules.get(tag := child.tag) or rules.get(name_of(tag))  # type: ignore[arg-type]
            if rule:
                rule(self, target, child)
            else:
                self.keep(child)

    def fill_part(self, target: Any, element: Element, rules: Rules, owner: Partial[Any], part: str) -> None:
        """Like `fill`, and MASTER's part stays if a value is unreadable. `{}` stands for the field."""
        known = len(self.entry.flaws)
        self.fill(target, element, rules)
        for flaw in self.entry.flaws[known:]:
            if flaw.kind == "value":
                held = part.format(flaw.field)
                owner.hold(held)
                flaw.field = held if "{}" in part else f"{part}.{flaw.field}"

    def keep(self, element: Element) -> None:
        path = self._path(element)
        if name_of(element.tag) in _SECTIONS and "UDX" not in path:
            parent = element.getparent()
            assert parent is not None
            self.flaw("structure", element, path, f"lies inside {etree.QName(parent).localname}")
        if (content := _content(element)) is not None:
            self.extra.setdefault(path, []).append(content)

    def keep_attributes(self, element: Element, *known: str) -> None:
        for name, value in element.items():
            if name not in known:
                self.extra.setdefault(f"{self._path(element)}/@{name_of(name)}".lstrip("/"), []).append(value)

    def flaw(self, kind: Any, element: Element, field: str, problem: str) -> None:
        problem = f"{etree.QName(element).localname} {problem}"
        self.entry.flaws.append(Flaw(kind, field, (element.text or "").strip(), problem, self.line(element)))

    def line(self, element: Element) -> int:
        return (element.sourceline or 1) + self._line_shift

    def language(self, element: Element) -> Language:
        given = element.get("lang")
        return values.language(given) if given else self.defaults.language

    def _path(self, element: Element) -> str:
        names = []
        step: Element | None = element
        while step is not None and step is not self.record:
            if (name := name_of(step.tag)) != _EXTENSIONS or step is element:
                names.append(name)
            step = step.getparent()
        return "/".join(reversed(names))


def _content(element: Element) -> Any:
    """An element as JSON: its text, or an object of its attributes, text and children."""
    if not len(element) and not element.keys():
        return values.paragraphs(element.text or "")
    found: dict[str, list[Any]] = {f"@{name_of(name)}": [value] for name, value in element.items()}
    if text := values.paragraphs(" ".join([element.text or "", *(child.tail or "" for child in element)])):
        found["#text"] = [text]
    for child in element:
        if (content := _content(child)) is not None:
            found.setdefault(name_of(child.tag), []).append(content)
    return unless_repeated(found) or None


def unless_repeated(found: dict[str, list[Any]]) -> dict[str, Any]:
    return {name: items[0] if len(items) == 1 else items for name, items in found.items()}


def text_of(element: Element) -> str:
    """The text, with any markup that the supplier did not escape."""
    if not len(element):
        return element.text or ""
    for inner in element.iterdescendants():
        inner.tag = etree.QName(inner).localname
    etree.cleanup_namespaces(element)
    return (element.text or "") + "".join(etree.tostring(child, encoding="unicode") for child in element)


def value(field: str, convert: Convert = values.line) -> Rule:
    """The first such element fills the field, and a different second one is kept."""

    def rule(reading: Reading, target: Any, element: Element) -> None:
        if len(element):
            return reading.keep(element)
        try:
            converted = convert(element.text or "")
        except ValueError as problem:
            return reading.flaw("value", element, field, str(problem))
        present = getattr(target, field)
        if not present:
            setattr(target, field, converted)
            if element.keys():
                reading.keep_attributes(element)
        elif converted is not None and converted != present:
            reading.keep(element)
        return None

    return rule


def by_language(field: str) -> Rule:
    def rule(reading: Reading, target: Any, element: Element) -> None:
        text = values.line(text_of(element))
        if text and getattr(target, field).setdefault(reading.language(element), text) != text:
            reading.keep(element)

    return rule


def set_aside(reading: Reading, _: Any, element: Element) -> None:
    """For an element that can only be read once its siblings are known."""
    reading.set_aside.append(element)


def section(rules: Rules) -> Rule:
    """An element that only groups others."""
    return lambda reading, target, element: reading.fill(target, element, rules)


def of_product(rule: Rule) -> Rule:
    return lambda reading, _, element: rule(reading, reading.product.record, element)


def of_article(field: str, convert: Convert = values.line) -> Rule:
    """A value of the article that stays as in MASTER if it is unreadable."""
    plain = value(field, convert)

    def rule(reading: Reading, _: Any, element: Element) -> None:
        known = len(reading.entry.flaws)
        plain(reading, reading.article.record, element)
        if len(reading.entry.flaws) > known:
            reading.article.hold(field)

    return rule


def udx(rules: Rules) -> Rules:
    """The names of the ETIM guideline's extensions."""
    return {f"UDX.EDXF.{name}": rule for name, rule in rules.items()}
