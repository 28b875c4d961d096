"""Alembic's own comparison passes over checks, defaults, collations and the conditions of indexes."""

import psycopg
from sqlalchemy import create_engine

import datapool.service.serve  # noqa: F401 (it declares every table)
from datapool.database import Base
from tests.databases import new_database

CATALOGUE = """
    SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
    UNION ALL
    SELECT concat_ws(' ', table_name, column_name, udt_name, collation_name, is_nullable, column_default)
    FROM information_schema.columns WHERE table_schema = 'public'
"""


def catalogue_of(url):
    with psycopg.connect(url) as connection:
        return {line for (line,) in connection.execute(CATALOGUE) if "alembic_version" not in line}


def test_postgresql_cannot_tell_the_migrated_schema_from_the_declared_one(pool):
    url = new_database(pool)
    engine = create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))
    Base.metadata.create_all(engine)
    engine.dispose()

    assert catalogue_of(pool.addresses.database_url) == catalogue_of(url)
