"""What the rows of products and of articles have in common."""

from collections.abc import Iterator

from datapool.formats.named_values import Node, Taking
from datapool.phrases import say
from datapool.records import values
from datapool.records.entry import Partial
from datapool.records.model import REGULAR, Article, Product, Texts

LANGUAGE = "nl"
DELETE = b"2"
# Add, change and unchanged: the row has the whole record in each case.
_STORE = ("1", "3", "4")

# Joined rows that lie together, and the line of the first.
type Block = tuple[bytes, int]


class Reading[R: (Product, Article)](Taking[R]):
    def __init__(self, partial: Partial[R], line: int) -> None:
        Taking.__init__(self, partial, line)
        # Of the row that is being read, which may be a joined one.
        self.line = line

    def line_of(self, name: str, text: str) -> int:
        return self.line

    def check_mutation_code(self, row: Node) -> None:
        if (code := row.pop("Mutatiecode", "")) not in _STORE:
            self.flaw("structure", "Mutatiecode", "Mutatiecode", code, say("is not 1, 2, 3 or 4"))

    def describe(self, row: Node, description: str) -> None:
        self.record.status_code = self.code(row, "Statuscode", "status_code") or REGULAR
        if short := values.code(description):
            self.record.texts = {LANGUAGE: Texts(short)}


def rows_of(blocks: list[Block]) -> Iterator[tuple[bytes, int]]:
    for block, first in blocks:
        for line, row in enumerate(block.split(b"\n"), first):
            if row:
                yield row, line
