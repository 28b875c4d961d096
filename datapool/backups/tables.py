"""The tables as COPY writes them. That needs no pg_dump and no superuser, and loads into any PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import Connection

import datapool.service.serve  # noqa: F401 (with all that it serves, every table is declared)
from datapool.backups.archive import Chunks
from datapool.database import Base
from datapool.master.tables import pool_ids

# A server's own limits are meant for requests, and COPY's text must not depend on its habits.
PLAIN_SESSION = """
    SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;
    SET idle_session_timeout = 0; SET DateStyle = ISO; SET extra_float_digits = 1
"""
_COLUMNS = """
    SELECT name, array_agg(attname::text ORDER BY attnum)
    FROM unnest(%s::text[]) AS name JOIN pg_attribute ON attrelid = to_regclass(name)
    WHERE attnum > 0 AND NOT attisdropped
    GROUP BY name ORDER BY name
"""
_SEQUENCES = """
    SELECT sequencename, last_value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL
"""
# Each with how to drop it, and how to make it again.
_KEYS_AND_INDEXES = """
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE indrelid = ANY(%(tables)s::regclass[]) AND NOT indisunique
    UNION ALL
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s',
            conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE conrelid = ANY(%(tables)s::regclass[]) AND contype = 'f'
"""


def plain(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.dbapi_connection)


def columns(connection: psycopg.Connection[Any]) -> dict[str, list[str]]:
    return dict(connection.execute(_COLUMNS, [list(Base.metadata.tables)]))


def sequences(connection: psycopg.Connection[Any]) -> dict[str, int]:
    return dict(connection.execute(_SEQUENCES))


def rows_of(cursor: psycopg.Cursor[Any], table: str, names: list[str]) -> Chunks:
    with cursor.copy(sql.SQL("COPY {} TO STDOUT").format(_with_columns(table, names))) as copy:
        yield from copy


def load(connection: psycopg.Connection[Any], table: str, names: list[str], rows: Chunks) -> int:
    """Into a table that this transaction has made."""
    cursor = connection.cursor()
    with cursor.copy(sql.SQL("COPY {} FROM STDIN (FREEZE)").format(_with_columns(table, names))) as copy:
        for chunk in rows:
            copy.write(chunk)
    return cursor.rowcount


def set_sequences(connection: psycopg.Connection[Any], values: dict[str, int]) -> None:
    for name, value in values.items():
        connection.execute("SELECT setval(to_regclass(quote_ident(%s)), %s)", [name, value])


@contextmanager
def loading(connection: psycopg.Connection[Any], tables: list[str]) -> Iterator[None]:
    """Provisions and runs refer to each other, and an index is built faster than it grows."""
    found = connection.execute(_KEYS_AND_INDEXES, {"tables": tables}).fetchall()
    for drop, _ in found:
        connection.execute(drop)
    yield
    for _, make in found:
        connection.execute(make)


def in_use(connection: psycopg.Connection[Any]) -> Iterator[str]:
    """Those that have rows. All stay locked."""
    for table in columns(connection):
        connection.execute(sql.SQL("LOCK {}").format(sql.Identifier(table)))
        if connection.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(sql.Identifier(table))).rowcount:
            yield table


def drop_all(connection: psycopg.Connection[Any]) -> None:
    connection.execute(sql.SQL("DROP TABLE alembic_version, {}").format(_listed(list(columns(connection)))))
    connection.execute(sql.SQL("DROP SEQUENCE {}").format(sql.Identifier(pool_ids.name)))


def analyse(connection: psycopg.Connection[Any]) -> None:
    connection.execute(sql.SQL("ANALYZE {}").format(_listed(list(columns(connection)))))


def _with_columns(table: str, names: list[str]) -> sql.Composed:
    return sql.SQL("{} ({})").format(sql.Identifier(table), _listed(names))


def _listed(names: list[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))
