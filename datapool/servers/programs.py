"""Where the servers' programs are, installed on first use."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from datapool.errors import PoolError

SERVERS = {"postgresql": "18", "valkey-server": "9"}
COMPLETE = "complete"
USE_EXTERNAL = "set DATAPOOL_DATABASE_URL and DATAPOOL_REDIS_URL to use servers of your own"


def program(name: str, packages: dict[str, str] = SERVERS) -> Path:
    """`packages` are conda-forge's, each with how its version starts."""
    prefix = cache() / "-".join(f"{package}-{version}" for package, version in packages.items())
    if not (prefix / COMPLETE).exists():
        _install(prefix, packages)
    return prefix / "bin" / name


def cache() -> Path:
    # Under root, PostgreSQL runs as another user, who cannot read root's own cache.
    return Path("/var/cache/datapool") if os.geteuid() == 0 else platformdirs.user_cache_path("datapool")


def _install(prefix: Path, packages: dict[str, str]) -> None:
    # In a process of its own: the installer leaves threads behind, and this process may fork.
    wanted = [f"{package} {version}.*" for package, version in packages.items()]
    command = [sys.executable, "-P", "-m", "datapool.servers.installer", str(prefix), *wanted]
    cause = subprocess.run(command, stdout=subprocess.PIPE, text=True, umask=0o022).stdout.strip()
    if not (prefix / COMPLETE).exists():
        raise PoolError(
            f"{' and '.join(packages)} could not be installed: {cause or 'the installer was stopped'}\n"
            f"Check that conda-forge can be reached and {prefix.parent} can be written, or {USE_EXTERNAL}."
        )
