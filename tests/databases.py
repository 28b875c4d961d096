"""Further databases on the test's PostgreSQL. Each belongs to a role that is no superuser."""

import json
import secrets
from base64 import b64decode
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import create_engine

from datapool.database import upgrade

FIRST_RELEASE = json.loads((Path(__file__).parent / "upgrade" / "first_release.json").read_text())


def new_database(pool):
    name = f"pool_{secrets.token_hex(4)}"
    with psycopg.connect(pool.addresses.database_url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name}")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
    return make_conninfo(pool.addresses.database_url, dbname=name, options=f"-c role={name}")


def of_first_schema(pool, tables, sequences=None):
    """With these rows, of which it takes the columns that it has."""
    url = new_database(pool)
    engine = create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))
    with engine.begin() as connection:
        upgrade(connection, "0001")
    engine.dispose()
    with psycopg.connect(url) as old:
        old.execute("SET ROLE NONE; SET session_replication_role = replica")
        for table, rows in tables.items():
            insert = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(null::{table}, %s)"
            old.execute(insert, [json.dumps(rows)])
        for name, value in (sequences or {}).items():
            old.execute("SELECT setval(%s, %s)", [name, value])
    return url


def first_release(pool):
    """Its database's URL, and its files by key."""
    files = {key: b64decode(content) for key, content in FIRST_RELEASE["files"].items()}
    return of_first_schema(pool, FIRST_RELEASE["tables"], FIRST_RELEASE["sequences"]), files
