import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from msgspec.structs import replace
from sqlalchemy import text

import datapool.service.serve  # noqa: F401 (it declares every table)
from datapool.database import Base, migrate
from datapool.errors import PoolError
from datapool.pool import READERS, open_pool


def test_the_migrations_give_the_declared_schema(pool):
    with pool.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_of_a_newer_release_is_not_touched(pool):
    stamp = text("UPDATE alembic_version SET version_num = :revision")
    with pool.engine.begin() as connection:
        current = connection.scalar(text("SELECT version_num FROM alembic_version"))
        connection.execute(stamp, {"revision": "9999"})
    try:
        with pytest.raises(PoolError, match="newer datapool"):
            migrate(pool.engine)
    finally:
        with pool.engine.begin() as connection:
            connection.execute(stamp, {"revision": current})


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_in_utf_8_is_refused(pool, encoding):
    name, url = encoding.lower(), pool.addresses.database_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0"
        )
    settings = replace(pool.settings, database_url=url.replace("/postgres?", f"/{name}?"))

    with pytest.raises(PoolError, match=f"encoding is {encoding}"), open_pool(settings):
        pass


def test_a_look_up_does_not_take_a_connection_that_the_server_has_ended(pool):
    with pool.reading() as connection:
        ended = connection.scalar(text("SELECT pg_backend_pid()"))
    with pool.connect() as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [ended])

    for _ in range(READERS + 1):
        with pool.reading() as connection:
            assert connection.scalar(text("SELECT pg_backend_pid()")) != ended
