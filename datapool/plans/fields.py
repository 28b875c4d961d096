"""A record's fields in the place of columns. A row is then an article and its product."""

from collections.abc import Mapping
from typing import Any

from datapool.formats.tables.layout import ColumnType
from datapool.phrases import phrase_of
from datapool.plans.columns import Read, Unusable
from datapool.plans.model import Makes, TransferPlan
from datapool.records.model import AnyRecord, Kind
from datapool.scripts import World, as_text, field_names, field_of

type Pair = Mapping[Kind, AnyRecord | None]


class Fields:
    name = "The record"

    def __init__(self, transfer_plan: TransferPlan, makes: Makes, world: World) -> None:
        self._language, self._world = transfer_plan.language, world
        # The article comes last, so that of two fields with one name it has the say.
        kinds: list[Kind] = ["product", "article"] if makes == "both" else [makes]
        self._kinds: dict[str, list[Kind]] = {}
        for kind in kinds:
            for name in field_names(kind, transfer_plan.languages, world.attributes):
                self._kinds.setdefault(name, []).insert(0, kind)
        # They come typed already.
        self.types: Mapping[str, ColumnType] = dict.fromkeys(self._kinds, "text")

    def origin(self, column: str) -> None:
        return None

    def currencies(self, column: str) -> set[str]:
        return set()

    def reader(self, column: str, wanted: ColumnType | None, then: Read) -> Read:
        kinds, world = self._kinds[column], self._world

        def read(pair: Pair) -> Any:
            record = next(filter(None, map(pair.get, kinds)), None)
            value = (
                field_of(record, column, self._language, world.attributes, world.today) if record else None
            )
            try:
                return None if value is None else then(as_text(value) if wanted else value)
            except ValueError as problem:
                raise Unusable(as_text(value), phrase_of(problem)) from None

        return read
