"""The pool as a real process."""

import logging
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from click.testing import CliRunner

from datapool.cli import main


@contextmanager
def started(command, home, ports):
    """Yields the process and what it has printed."""
    environment = os.environ | {"DATAPOOL_HOME": str(home)} | ports
    datapool = Path(sys.executable).with_name("datapool")
    with subprocess.Popen([datapool, command], env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += (line := process.stdout.readline())
                assert line, "it ended before it served"
            yield psutil.Process(process.pid), printed
        finally:
            process.terminate()
    assert process.returncode == 0


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Machine:
    """A command with a home of its own. It is forked, since importing would take longer than the test."""

    def __init__(self, home, command, **settings):
        self.home, self.command, self.settings = home, command, settings
        self.url = f"http://127.0.0.1:{settings.get('port')}"
        home.mkdir(exist_ok=True)
        self.process = multiprocessing.get_context("fork").Process(target=self._run)
        self.process.start()

    def _run(self):
        sys.stdout = sys.stderr = (self.home / "output").open("w", buffering=1)
        logging.root.handlers.clear()
        os.environ.update(as_environment(home=self.home, **self.settings))
        main([self.command])

    @property
    def output(self):
        return (self.home / "output").read_text()

    def health(self):
        services = [] if self.command == "serve" else [self.command]
        return CliRunner().invoke(main, ["health", *services], env=as_environment(home=self.home))

    def is_healthy(self):
        assert self.process.is_alive(), self.output
        return self.health().exit_code == 0

    def ended(self):
        """Waits for its exit code."""
        self.process.join(60)
        return self.process.exitcode


def as_environment(**settings):
    return {f"DATAPOOL_{name.upper()}": str(value) for name, value in settings.items()}
