import pytest

from tests.service.serving import Machine
from tests.support import reserve_port


@pytest.fixture
def start(pool, tmp_path):
    """Starts a command that shares the pool's PostgreSQL and Redis, and nothing else."""
    machines = []

    def start(command, **settings):
        ports = {name: reserve_port() for name in ("port", "ftp_port", "sftp_port")}
        settings = pool.addresses._asdict() | ports | {"cores": 1} | settings
        machines.append(Machine(settings.pop("home", tmp_path / str(len(machines))), command, **settings))
        return machines[-1]

    yield start
    for machine in machines:
        machine.process.terminate()
    for machine in machines:
        machine.ended()
