from contextlib import ExitStack
from itertools import count

import pytest
from msgspec.structs import replace

from datapool.pool import open_pool
from tests.databases import new_database


@pytest.fixture
def new_pool(pool, tmp_path):
    """On a database that it takes for an external one."""
    numbers = count()

    def start(**settings):
        own = {"home": tmp_path / f"home-{next(numbers)}", "redis_url": pool.addresses.redis_url}
        own["database_url"] = settings.get("database_url") or new_database(pool)
        return pools.enter_context(open_pool(replace(pool.settings, **own | settings)))

    with ExitStack() as pools:
        yield start
