"""Which of a sample's record sets hold the articles, and which belong to those."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from datapool.formats.tables import Table
from datapool.formats.tables.layout import Layout, RecordSet
from datapool.formats.tables.nested import ROOT
from datapool.plans.suggestions.prices import CAPTIONS
from datapool.plans.suggestions.sources import Source, meaning_so, sources_of, the_one

_TEXTS = ("texts.short", "texts.long", "description")
_SOLD = ("gtin", *CAPTIONS)


class Sample:
    def __init__(self, layout: Layout, tables: Mapping[str, Table]) -> None:
        self._record_sets = [one for one in layout.record_sets if one.name in tables]
        self.sources = {one.name: sources_of(one, tables[one.name]) for one in self._record_sets}
        self.holders = self._holders() if self._record_sets else []

    def with_inherited(self, record_set: RecordSet) -> list[Source]:
        """Variants share their product's columns. Of a file's header, only the currency counts."""
        outer = self.sources.get(record_set.parent or "", [])
        if record_set.parent == ROOT and record_set is self._record_sets[0]:
            outer = meaning_so(outer, "currency")
        inherited = [replace(one, name=f"{record_set.parent}: {one.name}", inherited=True) for one in outer]
        return self.sources[record_set.name] + inherited

    def belonging_to(self, main: RecordSet) -> Iterator[tuple[RecordSet, str | None]]:
        """Those within its rows, and those beside it with the column that has its article numbers."""
        for one in self._record_sets:
            numbers = [source for source in meaning_so(self.sources[one.name], "number") if not source.rank]
            if one.parent == main.name:
                yield one, None
            elif one.parent == main.parent and one not in self.holders and (key := the_one(numbers)):
                yield one, key.name

    def _holders(self) -> list[RecordSet]:
        """The main record set or its variants, and any sheets that are like it."""
        beside = [one for one in self._record_sets if one.parent == self._record_sets[0].parent]
        main = max(beside, key=lambda one: (self._has(one, "number"), self._has(one, *_TEXTS)))
        for child in self._record_sets:
            sold = self._has(child, *_SOLD) and not self._has(main, *_SOLD)
            if child.parent == main.name and sold and self._has(child, "number", plainly=True):
                return [child]
        known = self._known(main)
        return [one for one in beside if self._known(one) == known] if known else [main]

    def _has(self, record_set: RecordSet, *meanings: str, plainly: bool = False) -> bool:
        found = meaning_so(self.sources[record_set.name], *meanings)
        return any(source.texts and not (plainly and source.header.vague) for source in found)

    def _known(self, record_set: RecordSet) -> set[str]:
        return {source.name for source in self.sources[record_set.name] if source.header.meaning}
