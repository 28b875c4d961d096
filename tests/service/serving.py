"""The pool as a real process."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil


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


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
