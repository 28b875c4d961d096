"""Real servers for each of pytest-xdist's workers, and an emptied pool for each test."""

import gc
import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers
from msgspec.structs import replace

from datapool.accounts import users
from datapool.pool import open_pool
from datapool.settings import Settings
from tests.support import Supplier, empty, reserve_port

pytest_plugins = ["tests.buckets", "tests.remotes"]

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"
# Nothing must survive a crash, and on tables this small planning takes longer than any plan.
THROW_AWAY_DATABASE = ("fsync = off", "full_page_writes = off", "plan_cache_mode = force_generic_plan")

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# It also draws constants from the modules imported so far, which would tie the examples to the tests' order.
patch.object(providers, "_get_local_constants", lambda: providers._local_constants).start()

for name in [name for name in os.environ if name.startswith("DATAPOOL_")]:
    del os.environ[name]

# Without its bytecode, each command that a test starts would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(100_000)  # as the command does
users._hasher = PasswordHasher.from_parameters(profiles.CHEAPEST)


@pytest.fixture(scope="session")
def shared_pool(tmp_path_factory):
    with open_pool(Settings(home=tmp_path_factory.mktemp("pool"))) as pool:
        with pool.connect() as connection:
            connection.autocommit = True
            for setting in THROW_AWAY_DATABASE:
                connection.execute(f"ALTER SYSTEM SET {setting}")
            connection.execute("SELECT pg_reload_conf()")
            # As after a restore, so that nothing can take a pool id for 32 bits.
            connection.execute("SELECT setval('pool_ids', %s)", [2**40])
        yield pool


@pytest.fixture
def pool(shared_pool):
    """Change its settings with `configure`."""
    settings = shared_pool.settings
    empty(shared_pool)
    yield shared_pool
    shared_pool.settings = settings


@pytest.fixture
def configure(pool):
    def change(**settings):
        pool.settings = replace(pool.settings, **settings)

    return change


@pytest.fixture
def acme(pool):
    return Supplier(pool, "acme")


@pytest.fixture
def rival(pool):
    return Supplier(pool, "rival")


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs other people's catalogues, which are not part of the project, in ../shared/corpus")
    return CORPUS


@pytest.fixture
def free_port():
    return reserve_port()


@pytest.fixture
def free_ports():
    """For `serve`, as its environment."""
    return {f"DATAPOOL_{name}": str(reserve_port()) for name in ("PORT", "FTP_PORT", "SFTP_PORT")}
