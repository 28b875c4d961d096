"""Holding a provision still at one stage, from outside the pool, so that a fault can be aimed at it."""

import threading
from typing import NamedTuple

from psycopg import sql


class Stage(NamedTuple):
    # The part of the way in which it lies, the state that it has, and the table that it is about to write.
    leg: str
    state: str | None
    table: str | None = None


STAGES = {
    # Half of the file is sent.
    "upload": Stage("deliver", None),
    # The file is stored, and its provision is not.
    "intake": Stage("deliver", None, "provisions"),
    "queue": Stage("deliver", "queued", "runs"),
    # Some versions are written.
    "staging": Stage("deliver", "processing", "traces"),
    "report": Stage("deliver", "processing", "mails"),
    "review": Stage("deliver", "staged"),
    "approval": Stage("approve", "staged", "audit_log"),
    # MASTER's pointers are moved, and not committed.
    "publication": Stage("approve", "approved", "channel_mappings"),
    # It holds the lock that numbers publications.
    "numbering": Stage("approve", "approved", "publications"),
    # The receiver has a message, and has not answered.
    "webhook": Stage("approve", "published"),
    "webhook_taken": Stage("approve", "published", "webhook_attempts"),
}


def connections_end(pool):
    others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' AND granted"
    with pool.connect() as connection:
        connection.execute(others)


class TableTrap:
    """Whoever writes to the table waits."""

    def __init__(self, pool, table):
        self._connection, self._table = pool.connect(), table
        self._connection.execute(sql.SQL("LOCK TABLE {} IN SHARE MODE").format(sql.Identifier(table)))

    def is_sprung(self):
        waiting = "SELECT FROM pg_locks WHERE relation = %s::regclass AND mode = 'RowExclusiveLock'"
        return self._connection.execute(waiting, [self._table]).rowcount > 0

    def close(self):
        self._connection.close()


class Gate:
    """A trap in the test's own supplier or receiver."""

    def __init__(self):
        self._reached, self._open = threading.Event(), threading.Event()

    def wait(self):
        self._reached.set()
        self._open.wait()

    def is_sprung(self):
        return self._reached.is_set()

    def close(self):
        self._open.set()
