"""Threads for work that waits on other people's servers, so that a slow one holds up only its own."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from datapool.pool import Pool

log = logging.getLogger(__name__)


@dataclass
class Crew:
    size: int
    # The ids of what is due with nobody at it, the longest waiting first.
    unattended: Callable[[Pool], list[int]]
    work: Callable[[Pool, int], None]
    _busy: set[int] = field(default_factory=set)

    def start(self, pool: Pool, when_done: Callable[[], None]) -> None:
        """Takes up as much as it has room for, and returns at once."""
        for subject_id in self.unattended(pool):
            if subject_id not in self._busy and len(self._busy) < self.size:
                self._busy.add(subject_id)
                # Work that a stop cuts short is still due at the next start.
                threading.Thread(target=self._run, args=(pool, subject_id, when_done), daemon=True).start()

    def finish(self, seconds: float) -> None:
        """Waits so long for the work under way."""
        deadline = time.monotonic() + seconds
        while self._busy and time.monotonic() < deadline:
            time.sleep(0.05)

    def _run(self, pool: Pool, subject_id: int, when_done: Callable[[], None]) -> None:
        try:
            self.work(pool, subject_id)
        except Exception:
            log.exception("Work broke off, and is left to the sweeper")
            return
        finally:
            self._busy.discard(subject_id)
        when_done()
