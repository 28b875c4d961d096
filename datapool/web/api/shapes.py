"""The JSON of records and their changes as types, derived from the model."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

from datapool.consumers.events import ChangeType
from datapool.records.model import Article, Kind, Product, Record
from datapool.web.api.operations import Listing

_HEAD: list[tuple[str, Any]] = [
    ("id", Annotated[int, msgspec.Meta(description="The pool id, which never changes.")]),
    ("supplier", Annotated[str, msgspec.Meta(description="The supplier's code.")]),
    ("modified_at", datetime),
]


def _shape(model: type[Record]) -> Any:
    """Only the head is sure to be there, since a caller can choose among the rest."""
    fields = [(one.name, one.type, msgspec.UNSET) for one in msgspec.structs.fields(model)]
    return msgspec.defstruct(model.__name__, _HEAD + fields, tag_field="kind", tag=model.__name__.lower())


ProductJson: Any = _shape(Product)
ArticleJson: Any = _shape(Article)
RecordJson: Any = ProductJson | ArticleJson


class RecordListing[T](Listing[T]):
    watermark: Annotated[datetime, msgspec.Meta(description="The next `modified_since`, to miss nothing.")]
    resets: Annotated[
        list[str], msgspec.Meta(description="Suppliers whose records to drop before taking `items`.")
    ]
    reset_all: Annotated[
        bool, msgspec.Meta(description="The pool was restored: drop all records before taking `items`.")
    ]


class Change(msgspec.Struct):
    """A `reset` is of the kind `supplier`, and has neither id nor record."""

    id: int | None
    kind: Literal[Kind, "supplier"]
    change: ChangeType
    supplier: str
    changed_fields: list[str]
    changed_languages: list[str]
    record: RecordJson | None


class History(Listing[Change]):
    pruned_until: Annotated[
        datetime | None, msgspec.Meta(description="Up to then, only a record's last change is kept.")
    ]
