"""How a record's elements are read: each child has a rule, or is kept under `extra`."""

from collections.abc import Callable
from typing import Any

from datapool.errors import UnreadableFile
from datapool.formats.bmecat.header import Defaults
from datapool.formats.bmecat.xml import Element, attributes, name_of, spelt_name, text_of
from datapool.formats.steps import Steps
from datapool.phrases import Phrase, phrase_of, say
from datapool.records import values
from datapool.records.entry import Entry, Flaw, Partial
from datapool.records.model import (
    Article,
    Classification,
    Feature,
    Language,
    Product,
    Texts,
    blank_article,
    blank_product,
)

# Takes the reading, the object being filled, and the element.
type Rule = Callable[[Reading, Any, Element], None]
type Rules = dict[str, Rule]
type Convert = Callable[[str], Any]

# Found anywhere else than in their place, these show that an end tag has slipped.
_SECTIONS = frozenset({"PRODUCT", "PRODUCT_DETAILS", "PRODUCT_ORDER_DETAILS", "PRODUCT_PRICE_DETAILS"})
_EXTENSIONS = "USER_DEFINED_EXTENSIONS"
_USUAL_VALUES = 500


class Reading:
    """One record on its way from elements to an entry."""

    def __init__(self, record: Element, defaults: Defaults, line: int, line_shift: int) -> None:
        self.record = record
        self.defaults = defaults
        self.product: Partial[Product] = Partial(blank_product(), frozenset())
        self.article: Partial[Article] = Partial(blank_article(), frozenset())
        self.entry = Entry(None, line)
        self.texts: dict[Language, Texts] = {}
        self.extra: dict[str, list[Any]] = {}
        self.classifications: list[tuple[str, Classification]] = []
        self.held_price_types: set[str] = set()
        self.set_aside: list[Element] = []
        self.cut_out: list[Feature] = []
        self._line_shift = line_shift

    def fill(self, target: Any, element: Element, rules: Rules) -> None:
        # lxml makes a slice faster than it iterates.
        if not (children := element[:]) and (element.text or "").strip():
            self._store(element)
        for child in children:
            tag: Any = child.tag
            (rules.get(tag) or rules.get(name_of(tag), _keep))(self, target, child)

    def fill_in_steps(self, element: Element, rules: Rules) -> Steps[None]:
        if not len(element):
            self.fill(None, element, rules)
        for child in element[:]:
            yield
            rules.get(name_of(child.tag), _keep)(self, None, child)
        yield

    def fill_part(self, target: Any, element: Element, rules: Rules, owner: Partial[Any], part: str) -> None:
        """Like `fill`, and MASTER's part stays if a value is unreadable. `{}` stands for the field."""
        known = len(flaws := self.entry.flaws)
        self.fill(target, element, rules)
        for flaw in flaws and flaws[known:]:
            if flaw.kind == "value":
                held = part.format(flaw.field)
                owner.hold(held)
                flaw.field = held if "{}" in part else f"{part}.{flaw.field}"

    def keep(self, element: Element) -> None:
        if name_of(element.tag) in _SECTIONS:
            self._check_place(element)
        self._store(element)

    def _store(self, element: Element) -> None:
        if (content := _content(element)) is not None:
            self.extra.setdefault(self._path(element) or "#text", []).append(content)

    def _check_place(self, element: Element) -> None:
        above = list(element.iterancestors())
        if any(name_of(one.tag) == _EXTENSIONS for one in above):
            return
        if name_of(element.tag) == "PRODUCT":
            # Passing over it would make it look missing, and remove it from MASTER.
            line = self.line(element)
            raise UnreadableFile(
                say(
                    "The record on line {line} lies inside the one that starts on line {other_line}. End "
                    "each record before the next one starts.",
                    line=line,
                    other_line=self.entry.line,
                ),
                line,
            )
        self.flaw(
            "structure", element, self._path(element), say("lies inside {above}", above=spelt_name(above[0]))
        )

    def keep_attributes(self, element: Element, *known: str) -> None:
        if element.keys() == list(known):
            return
        for name, value in attributes(element):
            if name not in known:
                self.extra.setdefault(f"{self._path(element)}/@{name}".lstrip("/"), []).append(value)

    def flaw(self, kind: Any, element: Element, field: str, problem: Phrase) -> None:
        problem = say("{name} {problem}", name=spelt_name(element), problem=problem)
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


def _keep(reading: Reading, _: Any, element: Element) -> None:
    reading.keep(element)


def _content(element: Element) -> Any:
    """An element as JSON: its text, or an object of its attributes, text and children."""
    if not len(element) and not element.keys():
        return values.paragraphs(element.text or "")
    found: dict[str, list[Any]] = {}
    for name, value in attributes(element) if element.keys() else ():
        found.setdefault(f"@{name}", []).append(value)
    if text := values.paragraphs(" ".join([element.text or "", *(child.tail or "" for child in element)])):
        found["#text"] = [text]
    for child in element:
        if (content := _content(child)) is not None:
            found.setdefault(name_of(child.tag), []).append(content)
    return unless_repeated(found) or None


def unless_repeated(found: dict[str, list[Any]]) -> dict[str, Any]:
    return {name: items[0] if len(items) == 1 else items for name, items in found.items()}


def value(field: str, convert: Convert = values.line) -> Rule:
    """The first such element fills the field, and a different second one is kept."""
    # Most fields have few values, such as units and tax rates.
    usual: dict[str | None, Any] = {}

    def rule(reading: Reading, target: Any, element: Element) -> None:
        if len(element):
            return reading.keep(element)
        if (text := element.text) in usual:
            converted = usual[text]
        else:
            try:
                converted = convert(text or "")
            except ValueError as problem:
                return reading.flaw("value", element, field, phrase_of(problem))
            if len(usual) < _USUAL_VALUES and len(text or "") < _USUAL_VALUES:
                usual[text] = converted
        if not (present := getattr(target, field)):
            setattr(target, field, converted)
            if element.keys():
                reading.keep_attributes(element, "lang")
        elif converted is not None and converted != present:
            reading.keep(element)
        return None

    return rule


def wording(field: str, convert: Convert = values.line) -> Rule:
    """Of one text in several languages, the default language's fills the field, and the others are kept."""
    plain = value(field, convert)

    def rule(reading: Reading, target: Any, element: Element) -> None:
        if element.get("lang") and reading.language(element) != reading.defaults.language:
            following = element.getnext()
            if following is not None and following.tag == element.tag:
                return reading.keep(element)
        return plain(reading, target, element)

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
