"""The checks across records, for a file whose products may have numbers of their own."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress

from datapool.formats.delivery import Delivery, Piece
from datapool.formats.packing import Packed
from datapool.records.keys import number_of
from datapool.records.model import Kind
from datapool.validators.across import Outside, check_across
from datapool.validators.framework import Finding, Rules
from datapool.validators.survey import Facts, Survey


class Surveys:
    """A product's own relations name products, so those are checked apart."""

    def __init__(self) -> None:
        self.articles, self.products = Survey(), Survey()

    def add(self, pieces: Sequence[Piece], facts: Sequence[bytes | None]) -> None:
        """There are no facts of a record that is not accepted."""
        for survey, of_products in ((self.articles, False), (self.products, True)):
            pairs = zip(pieces, facts, strict=True)
            taken = [own if (piece.kind == "product") is of_products else None for piece, own in pairs]
            survey.add(Packed(compress(pieces, taken)), list(filter(None, taken)))

    def facts(self) -> Iterator[Facts]:
        return chain(self.articles.facts(), self.products.facts())


def check_whole(
    delivery: Delivery,
    surveys: Surveys,
    delivered: set[str | None],
    outside: Callable[[Kind], Outside],
    rules: Rules,
) -> tuple[list[Finding], set[str]]:
    """The findings, and the keys that they refuse."""
    findings = rules.weighed(check_across(surveys.articles, delivered, outside("article")))
    refused = {one.key for one in findings if one.severity == "error" and one.key}
    numbers = set(map(number_of, delivered & delivery.product_keys))
    findings += (more := rules.weighed(check_across(surveys.products, numbers, outside("product"))))
    if places := {(one.key, one.line) for one in more if one.severity == "error"}:
        keys = (one.key for one, _ in surveys.products if (number_of(one.key), one.line) in places)
        refused.update(filter(None, keys))
    return findings, refused
