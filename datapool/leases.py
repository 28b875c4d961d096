"""Who is at a piece of work. A lease is an advisory lock on one connection, so it ends with its holder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Integer, TextualSelect, Update, column, func, select, text
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

from datapool.outages import is_outage
from datapool.pool import Pool

RETRY_SECONDS = 0.5

# So that PostgreSQL notices within half a minute when the lease holder's machine is gone.
_KEEP_ALIVE = text("""
    SELECT set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false),
        set_config('tcp_keepalives_count', '3', false), set_config('idle_session_timeout', '0', false)
""")
# A statement would otherwise run on after its process is killed, and keep the lease. Windows refuses this.
_END_WITH_HOLDER = text("""
    DO $$ BEGIN SET client_connection_check_interval = '1s';
    EXCEPTION WHEN invalid_parameter_value THEN END $$
""")
_LEASED = text("""
    SELECT objid::int AS id FROM pg_locks
    WHERE locktype = 'advisory' AND classid = :lock AND objsubid = 2 AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
""")


def leased(lock: int) -> TextualSelect:
    """The query for the ids that are leased under this lock."""
    return _LEASED.bindparams(lock=lock).columns(column("id", Integer))


def lock_holder(pool: Pool) -> Connection:
    """A connection whose locks end soon after this machine does."""
    connection = pool.engine.connect()
    connection.execute(_KEEP_ALIVE)
    connection.execute(_END_WITH_HOLDER)
    return connection


@contextmanager
def lease(pool: Pool, lock: int, subject_id: int) -> Iterator[Session | None]:
    """None if another holds it. Once the lease is lost, nothing more commits in its session."""
    unlock = select(func.pg_advisory_unlock(lock, subject_id))
    with lock_holder(pool) as connection:
        granted = connection.scalar(select(func.pg_try_advisory_lock(lock, subject_id)))
        connection.commit()
        if not granted:
            yield None
            return
        try:
            with pool.sessions(bind=connection) as session:
                yield session
        except BaseException as error:
            try:
                # Closing frees it only a moment later, but is all that an interrupted connection can do.
                if isinstance(error, Exception) and not connection.invalidated:
                    with suppress(DBAPIError):
                        connection.rollback()
                        connection.execute(unlock)
            finally:
                connection.invalidate()
            raise
        connection.execute(unlock)
        connection.commit()


def write_instead(pool: Pool, broken_off: Session, statements: list[Update], patient: bool) -> None:
    """On another connection, since the lease may be lost. If PostgreSQL is down, `patient` waits for it."""
    with suppress(OperationalError):
        broken_off.rollback()
    while True:
        try:
            with pool.transaction() as session:
                for statement in statements:
                    session.execute(statement)
            return
        except OperationalError as error:
            if not (patient and is_outage(error)):
                raise
        time.sleep(RETRY_SECONDS)
