"""A supplier's folder as one connection sees it. All the drop's rules are here, and no protocol's.

/                 a file put here goes to the default channel
/CHANNEL/         a file put here goes to that channel
/reports/         each provision's report, as HTML and as JSON
"""

import logging
import os
import posixpath
import re
import stat
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from redis import RedisError

from datapool.accounts.actors import Actor
from datapool.accounts.channels import REPORTS, channels_of
from datapool.accounts.models import DEFAULT_CHANNEL
from datapool.drop.reports import Report, find_report, list_reports
from datapool.drop.shelf import Shelf
from datapool.drop.transfer import Transfer
from datapool.errors import Conflict, Forbidden, NotFound, PoolError
from datapool.outages import is_outage
from datapool.pool import Pool
from datapool.provisions import intake
from datapool.storage.uploads import Arrival, Copy, Upload

log = logging.getLogger(__name__)

# Around the name that the file will get. The second is lftp's.
_PARTIAL = re.compile(r"(.*)\.(?:part|filepart|tmp)|\.in\.(.+?)\.?", re.IGNORECASE)
MAX_NAME_BYTES = 240
# A client asks for a report's size and then for its bytes, and the two must agree.
STEADY_SECONDS = 5


class Item(NamedTuple):
    name: str
    size: int
    modified: float
    mode: int = stat.S_IFREG | 0o644


def normalised(path: str) -> str:
    """There is nothing above the top."""
    return posixpath.normpath("/" + path.lstrip("/"))


def reason_for(error: Exception) -> str:
    """What the client is told, on one line."""
    if isinstance(error, PoolError):
        return "".join(filter(str.isprintable, str(error)))
    if isinstance(error, RedisError) or is_outage(error):
        log.error("The drop could not reach a server or its disk: %s", error)
        return "The pool cannot reach one of its servers or its disk. Try again later."
    log.error("The drop broke off", exc_info=error)
    return "The pool made a mistake, which is in its log. If it happens again, tell the pool's operator."


def open_folder(
    pool: Pool, supplier: str, sign_in: Callable[[str | None], Actor | None], address: str
) -> Folder | None:
    actor = sign_in(address)
    if not actor or not actor.supplier_id:
        return None
    return Folder(pool, supplier, actor.supplier_id, lambda: sign_in(None))


class Folder:
    """Its methods wait for the database and the disk."""

    def __init__(
        self, pool: Pool, supplier: str, supplier_id: int, sign_in: Callable[[], Actor | None]
    ) -> None:
        self._pool, self._supplier, self._supplier_id, self._sign_in = pool, supplier, supplier_id, sign_in
        # Clients look at what they have just sent. A later connection must not, or it would resume it.
        self._taken: dict[tuple[str, str], Item] = {}
        self._unconfirmed: list[tuple[str, str]] = []
        self._sizes_told: dict[tuple[str, str], int] = {}
        self._measured: tuple[Report, float] | None = None

    def items(self, path: str) -> list[Item]:
        folder = normalised(path)[1:]
        if folder == REPORTS:
            return [_as_item(report) for report in list_reports(self._pool, self._actor())]
        subfolders = [] if folder else [_folder(name) for name in (*self._channels(), REPORTS)]
        return subfolders + list(self._files(self._channel(folder)).values())

    def find(self, path: str) -> Item:
        folder, name = _split(path)
        if not folder and name in ("", REPORTS, *self._channels()):
            return _folder(name)
        if folder == REPORTS:
            self._measured = find_report(self._pool, self._actor(), name), time.monotonic()
            return _as_item(self._measured[0])
        if item := self._files(channel := self._channel(folder)).get(name):
            self._sizes_told[channel, name] = item.size
            return item
        raise NotFound(f"There is no file {name}.")

    def read(self, path: str) -> bytes:
        folder, name = _split(path)
        if folder != REPORTS:
            self.find(path)
            raise Forbidden(f"Only the files in /{REPORTS} can be fetched.")
        measured, self._measured = self._measured, None
        if measured and measured[0].name == name and time.monotonic() - measured[1] < STEADY_SECONDS:
            return measured[0].content
        return find_report(self._pool, self._actor(), name).content

    def receive(self, path: str, resume: bool = False) -> Transfer:
        """With `resume`, a partial file keeps what it holds. Any other file starts empty."""
        channel, name = self._destination(path)
        shelf, settings = self._shelf(channel), self._pool.settings
        partial = _PARTIAL.fullmatch(name)
        awaited = (partial[1] or partial[2] or name) if partial else name
        intake.admit(self._pool, self._actor(), self._supplier, channel, shelf.unconfirmed_key(awaited))
        if not partial:
            upload = Upload(settings)
            return Transfer(
                settings,
                name,
                upload.file,
                deliver=lambda: self._take(upload, channel, name),
                discard=upload.close,
                release=upload.close,
            )
        opened, told = shelf.open(name, resume), self._sizes_told.pop((channel, name), None)
        if resume and told not in (None, opened.file.tell()):
            # A broken connection's last bytes have come in, and the client would append them once more.
            opened.close()
            raise Conflict(f"{name} has changed since you asked for its size. Resume it again.")
        return Transfer(
            settings,
            name,
            opened.file,
            deliver=opened.mark_whole,
            discard=opened.discard,
            release=opened.close,
        )

    def append(self, path: str) -> Transfer:
        if self._destination(path) in self._taken:
            raise Conflict("This file has been taken already. To send it in parts, end its name in .part.")
        return self.receive(path, resume=True)

    def rename(self, source: str, target: str) -> None:
        old, (channel, name) = self._destination(source), self._destination(target)
        if taken := self._taken.pop(old, None):
            # Sent under a temporary name that the drop does not know as one.
            self._taken[channel, name] = taken._replace(name=name)
            return
        if _PARTIAL.fullmatch(name):
            raise Forbidden("Rename a partial file to the name that it should be delivered under.")
        shelf = self._shelf(old[0])
        with closing(Copy(self._pool.settings, shelf.whole(old[1]))) as upload:
            self._take(upload, channel, name)
        shelf.remove(old[1])
        self._sizes_told.pop(old, None)

    def remove(self, path: str) -> None:
        """A file that has been taken only goes from view: its provision stays."""
        self.find(path)
        channel, name = self._destination(path)
        self._taken.pop((channel, name), None)
        self._sizes_told.pop((channel, name), None)
        self._shelf(channel).remove(name)

    def make_folder(self, path: str) -> None:
        """Clients make sure of a folder by making it."""
        if normalised(path)[1:] not in ("", *self._channels()):
            raise Forbidden("The folders here are your channels. Put files in one of them, or at the top.")

    def confirm(self) -> None:
        """The client has been told what was taken, so from now on the same file is a new delivery."""
        while self._unconfirmed:
            channel, name = self._unconfirmed.pop()
            self._shelf(channel).forget_key(name)

    def _take(self, upload: Arrival, channel: str, name: str) -> None:
        shelf, actor = self._shelf(channel), self._actor()
        try:
            provision = intake.submit(
                self._pool, actor, self._supplier, upload, name, None, channel, shelf.delivery_key(name)
            )
        except intake.KeyReused:
            shelf.forget_key(name)
            return self._take(upload, channel, name)
        self._unconfirmed.append((channel, name))
        self._taken[channel, name] = Item(name, provision.file_size or 0, time.time())
        return None

    def _actor(self) -> Actor:
        """A connection can outlast its token or key."""
        if not (actor := self._sign_in()):
            raise Forbidden("You are no longer signed in. Connect again.")
        return actor

    def _destination(self, path: str) -> tuple[str, str]:
        folder, name = _split(path)
        if folder == REPORTS or (not folder and name in ("", REPORTS, *self._channels())):
            raise Forbidden("Folders and reports cannot be changed. Put files in a channel's folder.")
        if not name.isprintable() or len(os.fsencode(name.replace("%", "%25"))) > MAX_NAME_BYTES:
            raise PoolError(f"A file's name is printable text of at most {MAX_NAME_BYTES} bytes.")
        return self._channel(folder), name

    def _channel(self, folder: str) -> str:
        if folder and folder not in self._channels():
            raise NotFound(f"There is no folder {folder}. The channels are: {', '.join(self._channels())}.")
        return folder or DEFAULT_CHANNEL

    def _channels(self) -> list[str]:
        with self._pool.transaction() as session:
            return sorted(channel.name for channel in channels_of(session, self._supplier_id))

    def _files(self, channel: str) -> dict[str, Item]:
        partial = self._shelf(channel).partial_files()
        waiting = {name: Item(name, one.size, one.modified.timestamp()) for name, one in partial.items()}
        return waiting | {
            name: item for (its_channel, name), item in self._taken.items() if its_channel == channel
        }

    def _shelf(self, channel: str) -> Shelf:
        return Shelf(self._pool.store, self._supplier_id, channel)


def _split(path: str) -> tuple[str, str]:
    folder, name = posixpath.split(normalised(path))
    return folder[1:], name


def _folder(name: str) -> Item:
    return Item(name, 0, time.time(), stat.S_IFDIR | 0o755)


def _as_item(report: Report) -> Item:
    return Item(report.name, len(report.content), report.modified, stat.S_IFREG | 0o444)
