"""What an export had to leave out, cut or round."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from datapool.records.documents import to_json
from datapool.standards.shapes import Misfit, Node, Note

MAX_SHOWN_VALUE = 200


class Loss(NamedTuple):
    supplier: str
    kind: str
    number: str
    # A field of the record, or the format's own name for the place. Empty if the whole record is left out.
    field: str
    value: str
    remark: str

    def __str__(self) -> str:
        what = f": {self.field} {self.value}".rstrip() if self.field else ""
        return f"{self.kind} {self.number}{what} {self.remark}"


@dataclass
class Losses:
    """Hands each one on at once, since there may be millions."""

    tell: Callable[[Loss], object]
    # Whose records are being written.
    supplier: str = ""
    records: int = 0
    values: int = 0
    first_record: Loss | None = None

    def record(self, kind: str, number: str | None, why: str) -> None:
        loss = Loss(self.supplier, kind, number or "", "", "", f"is left out: {why}")
        self.records += 1
        self.first_record = self.first_record or loss
        self.tell(loss)

    def fitted(self, kind: str, number: str | None, fit: Callable[[list[Note]], Node]) -> Node | None:
        """A record in a standard's terms, or None if it lacks what that requires."""
        notes: list[Note] = []
        try:
            tree = fit(notes)
        except Misfit as misfit:
            self.record(kind, number, str(misfit))
            return None
        for note in notes:
            self.value(kind, number, *note)
        return tree

    def value(self, kind: str, number: str | None, field: str, value: Any, remark: str) -> None:
        shown = "" if value is None else to_json(value).decode()
        if len(shown) > MAX_SHOWN_VALUE:
            shown = shown[:MAX_SHOWN_VALUE] + "…"
        self.values += 1
        self.tell(Loss(self.supplier, kind, number or "", field, shown, remark))
