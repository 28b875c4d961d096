"""Real servers for the whole session, and an emptied pool for each test."""

import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from msgspec.structs import replace

from datapool.pool import open_pool
from datapool.settings import Settings
from tests.support import Supplier, empty

pytest_plugins = ["tests.remotes"]

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("DATAPOOL_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def shared_pool(tmp_path_factory):
    with open_pool(Settings(home=tmp_path_factory.mktemp("pool"))) as pool:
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
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def free_ports():
    """For `serve`, as its environment."""
    with ExitStack() as probes:
        return {
            f"DATAPOOL_{name}": str(
                probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            )
            for name in ("PORT", "FTP_PORT", "SFTP_PORT")
        }
