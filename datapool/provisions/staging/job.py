"""All that a run depends on besides its file and MASTER."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from psycopg import Connection
from xxhash import xxh3_128_digest

import datapool
from datapool.pool import Pool

BATCH_RECORDS = 150


@dataclass(frozen=True)
class Job:
    pool: Pool
    run_id: int
    supplier_id: int
    channel_id: int
    today: date
    # Takes the step's name, and how many of how many records are done.
    progress: Callable[[str, int, int], None]
    _connections: dict[int, Connection[Any]] = field(default_factory=dict)

    @property
    def rules(self) -> bytes:
        """All that feeds a record from outside its file. When it changes, nothing is skipped."""
        return _code_digest()

    @property
    def connection(self) -> Connection[Any]:
        """One for each process. A forked one's ends with the process."""
        if os.getpid() not in self._connections:
            connection = self._connections[os.getpid()] = self.pool.connect()
            connection.autocommit = True
            # Nothing written here counts until the run's own commit, and that flushes all before it.
            connection.execute("SET synchronous_commit = off")
        return self._connections[os.getpid()]

    def close(self) -> None:
        if connection := self._connections.pop(os.getpid(), None):
            connection.close()


@cache
def _code_digest() -> bytes:
    """The source itself is the version of readers, checks and merge, so nobody can forget to raise it."""
    root = Path(datapool.__file__).parent
    packages = ("records", "formats", "validators", "provisions/staging")
    sources = [path for package in packages for path in sorted((root / package).rglob("*.py"))]
    return xxh3_128_digest(b"\0".join(path.read_bytes() for path in sources))
