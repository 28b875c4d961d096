"""Reading a record that is values by name. Each is taken out when read, and the rest goes under `extra`."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from datapool.phrases import Phrase, phrase_of, say
from datapool.records import values
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Flaw, Partial
from datapool.records.measures import FACTORS, Quantity
from datapool.records.model import Article, DecimalText, Dimensions, Ordering, Price, Product

type Node = dict[str, Any]


class Taking[R: (Product, Article)]:
    """One product or article on its way to an entry."""

    def __init__(self, partial: Partial[R], line: int) -> None:
        self.partial: Partial[R] = partial
        self.record: R = partial.record
        self.entry = Entry(None, line)

    def line_of(self, name: str, text: str) -> int:
        return self.entry.line

    def code(self, node: Node, name: str, part: str) -> str | None:
        if type(given := node.get(name)) is str:
            del node[name]
            return values.code(given)
        return self.take(node, name, part, values.code) if name in node else None

    def take[T](self, node: Node, name: str, part: str, convert: Callable[[str], T | None]) -> T | None:
        """If the value cannot be read, MASTER's part stays. The caller holds what concerns a price."""
        given = node.pop(name, None)
        if given is None:
            return None
        try:
            return convert(given if type(given) is str else text_of(given))
        except ValueError as problem:
            if part.startswith("prices"):
                self.flaw("price", part, name, given, phrase_of(problem))
            else:
                self.flaw("value", part, name, given, phrase_of(problem))
                self.partial.hold(part)
            return None

    def flaw(self, kind: Any, field: str, name: str, given: object, problem: Phrase) -> None:
        text = given.strip() if isinstance(given, str) else to_json(given).decode()
        problem = say("{name} {problem}", name=name, problem=problem)
        self.entry.flaws.append(Flaw(kind, field, text, problem, self.line_of(name, text)))

    def gtin(self, node: Node, name: str, part: str) -> str | None:
        spelt = node.get(name)
        if gtin := self.take(node, name, part, values.gtin):
            spelt = str(spelt).strip()
            self.entry.spellings[gtin] = (spelt, self.line_of(name, spelt))
        return gtin

    def measure(
        self,
        into: Dimensions,
        node: Node,
        unit: str,
        quantity: Quantity,
        fields: Mapping[str, str],
        part: str,
    ) -> None:
        """Measures in no known unit stay in the node. Zero is how a required measure is left out."""
        given = node.get(unit)
        if isinstance(given, str) and (factor := FACTORS[quantity].get(given)):
            del node[unit]
            for name, field in fields.items():
                if name in node and (size := self.take(node, name, part.format(field), values.decimal)):
                    size = size if factor == "1" else values.multiply(size, factor)
                    setattr(into, field, None if size == "0" else size)

    def keep(self, path: str, node: Node) -> None:
        for name, given in node.items():
            if given or given == 0:
                self.record.extra[f"{path}/{name}" if path else name] = given


def add_prices(taking: Taking[Article], node: Node, types: Mapping[str, str], terms: Price | None) -> None:
    """`types` are by the amounts' names. There are no `terms` if one of them cannot be read."""
    for name, price_type in types.items():
        if name in node:
            known = len(taking.entry.flaws)
            amount = taking.take(node, name, "prices.amount", values.decimal)
            if not terms or len(taking.entry.flaws) > known:
                taking.partial.hold(f"prices.{price_type}")
            elif amount:
                taking.record.prices.append(replace(terms, type=price_type, amount=amount))


def set_ordering(taking: Taking[Article], ordering: Ordering) -> None:
    """The price quantity is the first price's, so it stays if that could not be read."""
    article = taking.record
    if article.prices:
        ordering.price_quantity = article.prices[0].quantity
    elif any(part.startswith("prices") for part in taking.partial.held):
        taking.partial.hold("ordering.price_quantity")
    article.ordering = None if ordering == Ordering() else ordering


def text_of(given: object) -> str:
    if isinstance(given, list | dict):
        raise ValueError(say("is not a single value"))
    return str(given).lower() if isinstance(given, bool) else str(given)


@lru_cache(maxsize=256)
def fraction(percentage: str) -> DecimalText | None:
    number = values.decimal(percentage)
    return number and values.multiply(number, "0.01")


def distinct[T](items: list[T]) -> list[T]:
    return items if len(items) < 2 else list({to_json(item): item for item in items}.values())


def unordered[T](items: list[T]) -> list[T]:
    return (
        items
        if len(items) < 2
        else [item for _, item in sorted({to_json(one): one for one in items}.items())]
    )
