"""The embedded PostgreSQL. Its folder holds both the data and the socket."""

import os
import pwd
import shutil
import signal
import sys
from pathlib import Path
from typing import IO
from urllib.parse import quote

from psycopg import pq

from datapool.servers.programs import program
from datapool.servers.server import Command, Server

ROLE = "datapool"
PORT = 5432  # only names the socket

# PostgreSQL refuses to run as root. Whoever shares its user id can reach its files, so it gets
# an id that Debian and systemd give to no account. Only initdb insists on one that has a name.
SERVER_ID = 65529
NOBODY_ID = 65534

SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "timezone": "UTC",
    "log_checkpoints": "off",
    # Bulk loads: few checkpoints, and no log for replicas that do not exist.
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_wal_size": "4GB",
    "checkpoint_timeout": "15min",
    "wal_buffers": "32MB",
    "wal_init_zero": "off",
    "wal_compression": "lz4",
    "default_toast_compression": "lz4",
    # Each running schedule and webhook takes up to two, beside those of the pages and the lanes.
    "max_connections": 150,
    # Set-based statements over a whole catalogue.
    "shared_buffers": "512MB",
    "work_mem": "64MB",
    "temp_buffers": "64MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": 1.1,
    "jit": "off",
    "dynamic_shared_memory_type": "mmap",  # a container's /dev/shm is too small for a parallel join
}

INITDB_OPTIONS = [
    f"--username={ROLE}",
    "--auth=reject",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    # Text search and pg_trgm ask the C library what a letter is.
    f"--lc-ctype={'C.UTF-8' if sys.platform == 'linux' else 'en_US.UTF-8'}",
    "--no-instructions",
]


class Postgres(Server):
    name = "PostgreSQL"
    socket_name = f".s.PGSQL.{PORT}"

    @property
    def url(self) -> str:
        return f"postgresql://{ROLE}@/postgres?host={quote(str(self.socket.parent))}&port={PORT}"

    def launch(self, alive: IO[str]) -> None:
        if not self.folder.exists():
            self._create(alive)
        for stale in ("postmaster.pid", f"{self.socket_name}.lock"):
            (self.folder / stale).unlink(missing_ok=True)
        user = _hand_over(self.folder, SERVER_ID)
        self._configure("pg_hba.conf", "local all all peer map=owner")
        self._configure("pg_ident.conf", f'owner "{pwd.getpwuid(os.geteuid()).pw_name}" {ROLE}')
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        self.spawn([program("postgres"), "-D", _working_folder(), *settings], alive, user)

    def is_ready(self) -> bool:
        return pq.PGconn.ping(f"{self.url}&connect_timeout=10".encode()) == pq.Ping.OK

    def ask_to_stop(self) -> None:
        self.send(b"")  # it listens, so the pid file is its own
        pid = (self.folder / "postmaster.pid").read_bytes().split()[0]
        os.kill(int(pid), signal.SIGINT)

    def _create(self, alive: IO[str]) -> None:
        """The folder gets its name only when it is whole."""
        command: Command = [program("initdb"), "-D", _working_folder(), *INITDB_OPTIONS]
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        self.run(command, draft, alive, _hand_over(draft, NOBODY_ID))
        draft.rename(self.folder)
        parent = os.open(self.folder.parent, os.O_RDONLY)
        os.fsync(parent)
        os.close(parent)

    def _configure(self, name: str, line: str) -> None:
        path = self.folder / name
        path.unlink(missing_ok=True)  # root must not write through a link in another user's folder
        with path.open("x") as file:
            file.write(f"# datapool writes this file at every start.\n{line}\n")
            os.fchmod(file.fileno(), 0o644)


def _working_folder() -> str:
    # PostgreSQL makes "." absolute, and root's parent folders may be closed to it.
    return "/proc/self/cwd" if os.geteuid() == 0 else "."


def _hand_over(folder: Path, user: int) -> int | None:
    """Under root, give the folder to the user and return the id to run as."""
    if os.geteuid() != 0:
        return None
    if folder.stat().st_uid != user:
        for path in folder.rglob("*"):
            os.lchown(path, user, user)
        os.chown(folder, user, user)
    return user
