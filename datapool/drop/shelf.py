"""What the drop keeps in the store for one supplier: partial files, and notes of unconfirmed deliveries."""

import posixpath
import secrets
from datetime import datetime
from urllib.parse import quote, unquote

from datapool.drop.partials import OPEN, WHOLE, WRITER, Partial, open_partial
from datapool.errors import Conflict, NotFound, PoolError
from datapool.storage import Store, Stored, content_of, made_once

MAX_PARTIAL_FILES = 100
_NOTE = ".note"


def remove_abandoned(store: Store, before: datetime) -> None:
    for stored in store.list("drop"):
        if stored.modified < before:
            store.delete(stored.key)


class Shelf:
    """Of one channel. A name never holds a slash, and always gets a suffix, so it stays in its folder."""

    def __init__(self, store: Store, supplier_id: int, channel: str) -> None:
        self._store, self._folder = store, f"drop/{supplier_id}/channel-{quote(channel, safe='')}"

    def partial_files(self) -> dict[str, Stored]:
        found = {}
        # Sorted, so that of both forms of a name the whole one counts.
        for stored in sorted(self._store.list(self._folder)):
            name, _, suffix = posixpath.basename(stored.key).rpartition(".")
            if f".{suffix}" in (OPEN, WHOLE):
                found[unquote(name)] = stored
        return found

    def open(self, name: str, resume: bool) -> Partial:
        waiting = self.partial_files()
        if name not in waiting and len(waiting) >= MAX_PARTIAL_FILES:
            raise PoolError(f"{MAX_PARTIAL_FILES} partial files are waiting. Rename or delete them first.")
        if not resume:
            self.remove(name)
        return open_partial(self._store, self._key(name), name, waiting.get(name) if resume else None)

    def whole(self, name: str) -> str:
        """Its key."""
        if self._store.find(key := self._key(name, WHOLE)):
            return key
        if self._store.find(self._key(name, OPEN)):
            # Or a client that finds nothing left to resume would be refused for ever.
            self.remove(name)
            raise Conflict(f"The transfer of {name} did not end properly, so it is deleted. Send it again.")
        raise NotFound(f"There is no file {name}.")

    def remove(self, name: str) -> None:
        for suffix in (WRITER, OPEN, WHOLE):
            self._store.delete(self._key(name, suffix))

    def delivery_key(self, name: str) -> str:
        """An idempotency key that lasts until the client has been told. So its retry is not a second file."""
        key = f"drop {secrets.token_hex(16)}"
        return made_once(self._store, self._key(name, _NOTE), key.encode).decode()

    def unconfirmed_key(self, name: str) -> str | None:
        return (content_of(self._store, self._key(name, _NOTE)) or b"").decode() or None

    def forget_key(self, name: str) -> None:
        self._store.delete(self._key(name, _NOTE))

    def _key(self, name: str, suffix: str = "") -> str:
        return f"{self._folder}/{name.replace('%', '%25')}{suffix}"
