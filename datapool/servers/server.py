"""Starting and stopping a server that outlives the process that started it.

Every process of a server holds that server's `alive` lock, which the kernel frees however they end.
Unlike a pid file, it is still right after a kill or a reboot.
"""

import fcntl
import os
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, ClassVar

from datapool.errors import PoolError
from datapool.servers.programs import USE_EXTERNAL

PATIENCE_SECONDS = 300  # crash recovery may have gigabytes to replay
POLL_SECONDS = 0.002

Command = Sequence[str | Path]


class Server(ABC):
    name: ClassVar[str]
    socket_name: ClassVar[str]

    def __init__(self, folder: Path, socket_folder: Path) -> None:
        """`socket_folder` leads to `folder` too, by a path that fits in a socket address."""
        self.folder = folder
        self.socket = socket_folder / self.socket_name
        self.log = folder.with_suffix(".log")
        self._alive_lock = folder.with_suffix(".alive")
        self._launched = False

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def launch(self, alive: IO[str]) -> None:
        """Spawn the server. No process of an earlier one is left."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    @abstractmethod
    def ask_to_stop(self) -> None:
        """Raises OSError if the server does not listen."""

    def start(self) -> None:
        """Launch the server unless it runs, and do not wait for it."""
        with self._alive_lock.open("a") as alive:
            if not try_lock(alive):
                return
            if self._launched:
                raise self.failure("did not start")
            if self.log.exists():
                self.log.replace(self.log.with_suffix(".log.old"))
            self.launch(alive)
            self._launched = True

    def wait_until_ready(self) -> None:
        for _ in self._polling("start"):
            if self.is_ready():
                return
            self.start()  # the one that we found may have been ending

    def stop(self) -> None:
        asked = False
        for _ in self._polling("stop"):
            with self._alive_lock.open("a") as alive:
                if try_lock(alive):
                    return
            if not asked:
                with suppress(OSError):  # it is still starting, or ending already
                    self.ask_to_stop()
                    asked = True

    def run(self, command: Command, folder: Path, alive: IO[str], user: int | None = None) -> None:
        """Run a command out of reach of our terminal, pipes and environment."""
        with self.log.open("a") as log:
            result = subprocess.run(
                command,
                cwd=folder,
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[alive.fileno()],
                start_new_session=True,
                umask=0o077,
                user=user,
                group=user,
                extra_groups=None if user is None else [],
            )
        if result.returncode:
            raise self.failure("did not start")

    def spawn(self, command: Command, alive: IO[str], user: int | None = None) -> None:
        # Through a shell that ends at once, so that the server is no child for us or gunicorn to reap.
        self.run(["/bin/sh", "-c", '"$@" &', "sh", *command], self.folder, alive, user)

    def send(self, message: bytes) -> None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(str(self.socket))
            connection.sendall(message)
            connection.shutdown(socket.SHUT_WR)
            connection.recv(1024)

    def failure(self, what: str) -> PoolError:
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-8:])
        return PoolError(
            f"The embedded {self.name} {what}. Its log, {self.log}, ends:\n{last_lines}\n"
            f"Mend that and try again, or {USE_EXTERNAL}."
        )

    def _polling(self, goal: str) -> Iterator[None]:
        began = time.monotonic()
        while (waited := time.monotonic() - began) < PATIENCE_SECONDS:
            yield
            time.sleep(min(POLL_SECONDS + waited / 20, 0.5))
        raise self.failure(f"did not {goal} within {PATIENCE_SECONDS} seconds")


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
