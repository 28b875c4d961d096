"""Reading a few rows of a run that may have millions."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

from datapool.pool import Pool

_NO_SORTING = text("""
    SELECT set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true),
        set_config('jit', 'off', true)
""")
_BY_INDEX = text("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)")


@contextmanager
def in_index_order(pool: Pool) -> Iterator[Connection]:
    """Having no statistics of a fresh run, PostgreSQL takes it for small and would sort it all."""
    with pool.engine.connect() as connection:
        connection.execute(_NO_SORTING)
        yield connection


@contextmanager
def by_index(pool: Pool) -> Iterator[Connection]:
    """Having no statistics of a fresh run, PostgreSQL would read all traces to find a few."""
    with pool.engine.connect() as connection:
        connection.execute(_BY_INDEX)
        yield connection
