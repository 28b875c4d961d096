"""The real command, in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Importing these is most of a command's time. datapool's own modules are imported afresh by each.
_LIBRARIES = [
    *("sqlalchemy.orm", "sqlalchemy.dialects.postgresql", "psycopg", "redis", "rq", "limits", "xmlschema"),
    *("lxml.etree", "rich.progress", "babel.dates", "babel.messages", "jinja2", "py7zr", "pytest"),
]
_forking = multiprocessing.get_context("forkserver")
_forking.set_forkserver_preload(_LIBRARIES)


def run(*arguments, folder, home, installed=False, **settings):
    """With `installed`, it is the installed program in a new interpreter, which takes twice as long."""
    command = [str(Path(sys.executable).with_name("datapool")), *map(str, arguments)]
    environment = os.environ | {"DATAPOOL_HOME": str(home)} | settings
    if installed:
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    else:
        done = _run_forked(command, environment, folder)
    assert "Traceback" not in done.stderr
    return done


def _run_forked(command, environment, folder):
    with TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _forking.Process(target=_main, args=(command, environment, folder, outputs))
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, *map(Path.read_text, outputs))


def _main(command, environment, folder, outputs):
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    from datapool.cli import main

    main(prog_name="datapool")
