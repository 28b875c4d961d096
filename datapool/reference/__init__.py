"""Reference data that the operator has added. It lies in files, so that checking needs no database."""

from pathlib import Path

from xxhash import xxh3_128_digest

from datapool.reference import shelf
from datapool.reference.etim import EtimModel

__all__ = ["EtimModel", "Reference"]


class Reference:
    """What there was when it was made. Later changes do not reach it, so a run sees one set."""

    def __init__(self, home: Path) -> None:
        self._items = shelf.items(home)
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
