"""An open pool: its settings and its connections. Every action takes one."""

import logging
import os
import select
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import psycopg
import sqlalchemy
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy.exc import DisconnectionError, OperationalError
from sqlalchemy.orm import Session, sessionmaker

from datapool import servers
from datapool.database import migrate
from datapool.errors import PoolError
from datapool.settings import Settings
from datapool.storage import Store, store_of

if TYPE_CHECKING:
    from redis import Redis
    from rq import Queue

log = logging.getLogger(__name__)
# Connections kept for look-ups: one for each thread of a web process.
READERS = 8
# A server that vanishes without a word is missed after 20 seconds. The system's default is two hours.
_KEEPALIVES = {"keepalives_idle": 5, "keepalives_interval": 5, "keepalives_count": 3}
QueueName = Literal["lanes", "mail", "schedules", "webhooks", "pruning"]


def _without_jit(connection: psycopg.Connection[Any], _: object) -> None:
    """The planner takes a search for costly, and a server with default settings would compile each one."""
    connection.execute("SET jit = off")


def _require_open(connection: psycopg.Connection[Any], *_: object) -> None:
    """A server that ends an idle connection says so on it. Looking for that spares the trip of a ping."""
    waiting = select.poll()
    waiting.register(connection.fileno(), select.POLLIN)
    if waiting.poll(0):
        raise DisconnectionError("The server has ended the connection.")


class Pool:
    def __init__(self, settings: Settings, addresses: servers.Addresses) -> None:
        self.settings = settings
        self.addresses = addresses
        given = conninfo_to_dict(addresses.database_url)
        self._connecting: dict[str, Any] = {**_KEEPALIVES, **given, "client_encoding": "utf8"}
        # Each thread of a crew may hold a lease, and need another connection beside it.
        self.engine = self._new_engine(max_overflow=32, pool_pre_ping=True)
        self._readers = self._new_engine(isolation_level="AUTOCOMMIT", pool_size=READERS)
        sqlalchemy.event.listen(self._readers, "connect", _without_jit)
        sqlalchemy.event.listen(self._readers, "checkout", _require_open)
        self.sessions = sessionmaker(self.engine, expire_on_commit=False)
        # A forked child must not speak on its parent's connections.
        os.register_at_fork(after_in_child=lambda: self.dispose(close=False))

    def _new_engine(self, **options: Any) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(
            "postgresql+psycopg://",
            creator=lambda: psycopg.connect(**self._connecting),
            # Or an error would carry hashes, seeds and sealed secrets into the log.
            hide_parameters=True,
            **options,
        )

    def dispose(self, close: bool = True) -> None:
        for engine in (self.engine, self._readers):
            engine.dispose(close)

    def reading(self) -> sqlalchemy.Connection:
        """For look-ups, without a transaction: a rollback would make psycopg drop its prepared statements."""
        return self._readers.connect()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self.sessions.begin() as session:
            yield session

    def connect(self) -> psycopg.Connection[Any]:
        """A plain connection for COPY and bulk queries, where an ORM object a record would be too slow."""
        return psycopg.connect(**self._connecting, prepare_threshold=None)

    @property
    def store(self) -> Store:
        return store_of(self.settings)

    @cached_property
    def redis(self) -> Redis:
        from redis import Redis

        return Redis.from_url(self.addresses.redis_url, socket_connect_timeout=5)

    def queue(self, name: QueueName) -> Queue:
        from rq import Queue
        from rq.serializers import JSONSerializer

        return Queue(name, connection=self.redis, serializer=JSONSerializer)

    def wake(self, name: QueueName, *arguments: int) -> None:
        """Tell a worker about committed work. If the message is lost, the sweeper finds the work."""
        from redis import RedisError

        try:
            job = f"datapool.service.jobs.work_{name}"
            self.queue(name).enqueue(job, *arguments, job_timeout=-1, result_ttl=0, failure_ttl=86_400)
        except RedisError as error:
            log.warning("Could not wake a worker: %s", error)


class Connections:
    """A run's plain connections, one for each process. A forked one's ends with the process."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._by_process: dict[int, psycopg.Connection[Any]] = {}

    def own(self) -> psycopg.Connection[Any]:
        if os.getpid() not in self._by_process:
            connection = self._by_process[os.getpid()] = self._pool.connect()
            connection.autocommit = True
            # Nothing written here counts until the run's own commit, and that flushes all before it.
            connection.execute("SET synchronous_commit = off")
        return self._by_process[os.getpid()]

    def close(self) -> None:
        if connection := self._by_process.pop(os.getpid(), None):
            connection.close()


@contextmanager
def open_pool(settings: Settings) -> Iterator[Pool]:
    with servers.running(settings) as addresses:
        pool = Pool(settings, addresses)
        try:
            migrate(pool.engine)
        except OperationalError as error:
            raise PoolError(
                f"The database cannot be reached. Check DATAPOOL_DATABASE_URL. {error.orig}"
            ) from None
        try:
            yield pool
        finally:
            pool.dispose()
