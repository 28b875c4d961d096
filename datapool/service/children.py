"""The processes of a service: started by forking, replaced when they die, and given time to stop."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess

# It runs until SIGTERM, which reaches it as KeyboardInterrupt unless it handles that itself.
Role = Callable[[], None]

LAST_SECONDS = 2


class Children:
    def __init__(self, roles: list[tuple[str, Role]]) -> None:
        """Each role comes with the name of its service."""
        self._roles = roles
        self._running: list[BaseProcess] = []

    def start(self) -> None:
        self._running += (_start(role) for _, role in self._roles)

    def replace_dead(self) -> set[str]:
        """Returns the services that had any."""
        dead = [place for place, child in enumerate(self._running) if not child.is_alive()]
        for place in dead:
            self._running[place] = _start(self._roles[place][1])
        return {self._roles[place][0] for place in dead}

    def stop(self, grace_seconds: int) -> None:
        # The second SIGTERM makes a worker give up its job.
        for end, seconds in (
            (BaseProcess.terminate, grace_seconds),
            (BaseProcess.terminate, LAST_SECONDS),
            (BaseProcess.kill, LAST_SECONDS),
        ):
            deadline = time.monotonic() + seconds
            for child in self._running:
                end(child)
            for child in self._running:
                child.join(max(0, deadline - time.monotonic()))


def _start(role: Role) -> BaseProcess:
    parent = os.getpid()

    def run() -> None:
        with suppress(KeyboardInterrupt):
            # Out of the terminal's process group, so that only the supervisor hears Ctrl-C.
            os.setpgid(0, 0)
            threading.Thread(target=_end_with, args=[parent], daemon=True).start()
            role()

    # Or each process's collector would walk, and so copy, the imported modules.
    gc.freeze()
    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    return child


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)
