"""All that a script can reach beside its inputs."""

from collections.abc import Callable, Collection
from datetime import date
from typing import NamedTuple

from datapool.records import values
from datapool.records.attributes import Attribute
from datapool.records.model import AnyRecord, Article, Kind
from datapool.scripts.fields import field_of, is_field
from datapool.scripts.values import Value, as_text


class World(NamedTuple):
    today: date
    # The supplier's record with that number, as MASTER holds it.
    look_up: Callable[[Kind, str], AnyRecord | None]
    product_of: Callable[[Article], AnyRecord | None] = lambda _: None
    attributes: Collection[Attribute] = ()

    def field(self, kind: Kind, number: Value, name: str) -> Value:
        code = values.code(as_text(number))
        record = self.look_up(kind, code) if code else None
        if isinstance(record, Article) and not is_field("article", name):
            record = self.product_of(record)
        return field_of(record, name, None, self.attributes, self.today) if record else None
