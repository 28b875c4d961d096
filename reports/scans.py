"""Reading the start of a run that may have millions of rows."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

from datapool.pool import Pool

_NO_SORTING = text("""
    SELECT set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true),
        set_config('jit', 'off', true)
""")


@contextmanager
def in_index_order(pool: Pool) -> Iterator[Connection]:
    """Having no statistics of a fresh run, PostgreSQL takes it for small and would sort it all."""
    with pool.engine.connect() as connection:
        connection.execute(_NO_SORTING)
        yield connection
