"""One pass over a catalogue: its records become pieces, and the rest is kept as its top."""

import sys
from collections.abc import Iterator
from typing import Any

from datapool.errors import UnreadableFile
from datapool.formats.named_values import Node
from datapool.formats.nesting import is_deeper, too_deep
from datapool.formats.xchange.cutter import Cut, code_of
from datapool.formats.xchange.runs import Run
from datapool.formats.xchange.scanner import Scanner, decode_exactly, without_nul
from datapool.phrases import say
from datapool.records.json_markup import JsonPath
from datapool.settings import Settings

MAX_TOP_MEMBERS = 100_000


class Outline:
    def __init__(self, scanner: Scanner, runs: Iterator[Run], settings: Settings) -> None:
        self.top: Node = {}
        self.lines: dict[JsonPath, int] = {}
        self.supplier_glns: dict[str, int] = {}
        self.cut = Cut()
        self._scanner, self._runs, self._next_run = scanner, runs, next(runs, None)
        self._room, self._max_depth = settings.max_record_bytes, settings.max_nesting_depth
        for name in scanner.members(say("The catalogue")):
            self._note((name,))
            if name == "Supplier":
                self.top[name] = [self._supplier(place) for place, _ in enumerate(scanner.elements(name))]
            else:
                self.top[name] = self._value(1)
        scanner.end()

    def _supplier(self, place: int) -> Node:
        supplier: Node = {}
        self._note(("Supplier", place))
        for name in self._scanner.members(say("A supplier")):
            self._note(("Supplier", place, name))
            if name == "Product":
                supplier[name] = []
                for _ in self._scanner.elements(name):
                    self._take_products()
            else:
                supplier[name] = self._value(3)
        if gln := code_of(supplier.get("SupplierIdGln")):
            self.supplier_glns.setdefault(gln, self.lines["Supplier", place, "SupplierIdGln"])
        return supplier

    def _note(self, path: JsonPath) -> None:
        line = self._scanner.line
        if path in self.lines:
            raise UnreadableFile(
                say("{path} on line {line} comes twice. Keep one.", path=str(path[-1])[:80], line=line), line
            )
        self.lines[path] = line
        self._room -= len(str(path[-1]))
        if len(self.lines) > MAX_TOP_MEMBERS or self._room < 0:
            raise UnreadableFile(
                say(
                    "By line {line}, more lies outside the products than one record may hold. Check that "
                    "the products are in Supplier and Product.",
                    line=line,
                ),
                line,
            )

    def _value(self, levels_above: int) -> Any:
        source, _, line = self._scanner.span()
        self._room -= len(source)
        if is_deeper(source, self._max_depth - levels_above):
            raise too_deep(line, self._max_depth)
        return self._scanner.parse(without_nul(source), line, decode_exactly)

    def _take_products(self) -> None:
        scanner, run = self._scanner, self._next_run
        offset = scanner.next_offset()
        while run and run.start < offset:
            run = self._next_run = next(self._runs, None)
        if not run or run.start > offset:
            self.cut.take(scanner, run.start if run else sys.maxsize)
            return
        shift = scanner.line - run.first_line
        for piece in run.cut.pieces:
            piece.line += shift
        self.cut.pieces += run.cut.pieces
        self.cut.undated |= run.cut.undated
        scanner.go_to(run.end, run.last_line + shift)
