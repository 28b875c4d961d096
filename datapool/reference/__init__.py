"""Reference data that the operator has added. It lies in files, so that checking needs no database."""

from xxhash import xxh3_128_digest

from datapool.records.markup import Dialect
from datapool.records.model import Classification
from datapool.reference import shelf
from datapool.reference.etim import EtimModel
from datapool.reference.json_schema import JsonSchema
from datapool.reference.schema import Schema
from datapool.reference.wording import Wording
from datapool.storage import Store

__all__ = ["EtimModel", "Reference"]


class Reference:
    """What there was when it was made. Later changes do not reach it, so a run sees one set."""

    def __init__(self, store: Store) -> None:
        self._items = shelf.items(store)
        self.labels = [item.label for item in self._items]
        self._releases = {item.label.version: item for item in self._items if item.label.kind == "etim"}

    @property
    def digest(self) -> bytes:
        return xxh3_128_digest("".join(label.digest for label in self.labels).encode())

    @property
    def etim_releases(self) -> list[str]:
        """The oldest first."""
        return sorted(self._releases, key=lambda release: release.zfill(7))

    def etim(self, release: str | None) -> EtimModel | None:
        item = self._releases.get(release or "")
        return item.opened(EtimModel) if item else None

    def wording(self, classification: Classification) -> Wording:
        """Codes keep their meaning between releases, so the newest names those of one that is not loaded."""
        exact = self.etim(classification.release)
        return Wording(classification.code, exact, exact or self.etim("".join(self.etim_releases[-1:])))

    def newest_wording(self, class_code: str | None) -> Wording:
        """For a class in any release."""
        return self.wording(Classification("".join(self.etim_releases[-1:]), class_code))

    def json_schema(self, standard: str) -> JsonSchema | None:
        fitting = (
            one for one in self._items if (one.label.kind, one.label.version) == ("json-schema", standard)
        )
        return next((item.opened(JsonSchema) for item in fitting), None)

    def schema(self, dialect: Dialect) -> Schema | None:
        """Of two for one standard, the one in the file's namespace, and else not the draft."""
        fitting = [
            item
            for item in self._items
            if item.label.version == dialect.standard and dialect.transaction in item.label.transactions
        ]
        fitting.sort(key=lambda item: (item.label.namespace != dialect.namespace, item.label.title))
        return fitting[0].opened(Schema) if fitting else None
