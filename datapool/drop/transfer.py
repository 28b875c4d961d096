"""One file on its way in."""

import os
from collections.abc import Callable
from typing import BinaryIO

from datapool.errors import PoolError, TooLarge
from datapool.settings import Settings


def require_size(settings: Settings, size: int) -> None:
    if size > settings.max_drop_bytes:
        raise TooLarge(
            f"The file is over the limit of {settings.max_drop_bytes:,} bytes. Pack it in an archive."
        )


class Transfer:
    """Only `finish` delivers it. `close` alone is what a dropped connection does."""

    def __init__(
        self,
        settings: Settings,
        name: str,
        file: BinaryIO,
        *,
        deliver: Callable[[], None],
        discard: Callable[[], None],
        release: Callable[[], None],
    ) -> None:
        self.name, self._settings, self._file = name, settings, file
        self._deliver, self._discard, self._release = deliver, discard, release
        self.size = self._received = file.tell()
        # If the client has said how much it will send.
        self.announced = 0
        self.appends = False
        # The last write looked like one from the middle of a file.
        self.expects_more = False
        self._refusal: Exception | None = None

    def write(self, offset: int, data: bytes) -> None:
        """Clients send ahead, and some close a file even after an error. So one refusal is final."""
        if self._refusal:
            raise self._refusal
        # Some clients count from zero when they append. One that starts past the end leaves a hole.
        offset = max(offset, self.size) if self.appends else offset
        try:
            require_size(self._settings, offset + len(data))
            if os.pwrite(self._file.fileno(), data, offset) < len(data):
                raise PoolError("The pool's disk is full. Tell its operator.")
        except (PoolError, OSError) as error:
            self._refusal = error
            self._discard()
            raise
        self.size = max(self.size, offset + len(data))
        self._received += len(data)

    def cut_back(self, size: int) -> None:
        if size > self.size:
            raise PoolError(f"Only {self.size:,} bytes of {self.name} are here. Send it from the start.")
        self.size = self._file.truncate(size)
        self._received = min(self._received, size)

    def finish(self) -> None:
        try:
            if self._refusal:
                raise self._refusal
            if self._received < self.size:
                self._discard()
            if self._received < (expected := max(self.size, self.announced)):
                raise PoolError(
                    f"Only {self._received:,} of {expected:,} bytes arrived. Send the file again."
                )
            if self.expects_more and self.announced != self.size:
                raise PoolError(
                    f"The transfer seems to have been interrupted after {self.size:,} bytes. Send the file "
                    "again. If that is its true size, pack it in an archive."
                )
            self._deliver()
        finally:
            self.close()

    def close(self) -> None:
        self._release()

    @property
    def closed(self) -> bool:
        return self._file.closed
