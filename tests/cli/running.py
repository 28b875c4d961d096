"""The real command, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path


def run(*arguments, folder, home, **settings):
    command = [Path(sys.executable).with_name("datapool"), *map(str, arguments)]
    environment = os.environ | {"DATAPOOL_HOME": str(home)} | settings
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done
