"""`datapool serve`: one process that starts the others, keeps them alive, and sweeps."""

import itertools
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from multiprocessing.process import BaseProcess

from flask import Flask
from gunicorn.app.base import BaseApplication
from redis import RedisError
from sqlalchemy.exc import OperationalError

from datapool.database import now
from datapool.drop import ftp, sftp, shelf
from datapool.errors import PoolError
from datapool.pool import Pool
from datapool.provisions import intake
from datapool.service import jobs
from datapool.web import create_app

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
GRACE_SECONDS = 5
WEB_THREADS = 8
TIDY_SECONDS = 600
ABANDONED_AFTER = timedelta(days=1)


def serve(pool: Pool, announce: Callable[[], None]) -> None:
    """Runs until Ctrl-C or SIGTERM."""
    settings = pool.settings
    with (
        _listen(settings.host, settings.port, "PORT") as web_listener,
        _listen(*settings.ftp_address, "FTP_PORT") as ftp_listener,
        _listen(*settings.sftp_address, "SFTP_PORT") as sftp_listener,
    ):
        roles = [
            partial(_run_web, create_app(pool), web_listener, settings.cores),
            partial(ftp.prepare(pool), ftp_listener),
            partial(sftp.prepare(pool), sftp_listener),
            *[partial(jobs.run_worker, pool, name) for name in ("mail", *jobs.CREWS)],
            *[partial(jobs.run_worker, pool, "lanes")] * pool.settings.workers,
        ]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        children: list[BaseProcess] = []
        try:
            children += map(_start, roles)
            announce()
            for turn in itertools.count():
                _sweep(pool, tidy=turn % (TIDY_SECONDS // SWEEP_SECONDS) == 0)
                time.sleep(SWEEP_SECONDS)
                children = [
                    child if child.is_alive() else _start(role)
                    for child, role in zip(children, roles, strict=True)
                ]
        except KeyboardInterrupt:
            pass
        finally:
            _stop(children)


def _listen(host: str, port: int, setting: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PoolError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another DATAPOOL_{setting}."
        ) from None


def _sweep(pool: Pool, tidy: bool) -> None:
    try:
        jobs.sweep(pool)
        if tidy:
            intake.remove_abandoned(pool, now() - ABANDONED_AFTER)
            shelf.remove_abandoned(pool.store, now() - ABANDONED_AFTER)
    except (OperationalError, RedisError, OSError) as error:
        log.warning("Could not sweep: %s", error)


def _start(role: Callable[[], None]) -> BaseProcess:
    def run() -> None:
        # Out of the terminal's process group, so that only the supervisor hears Ctrl-C.
        os.setpgid(0, 0)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        role()

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    return child


def _end_with_parent() -> None:
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)


def _stop(children: list[BaseProcess]) -> None:
    """A run that is cut short here starts again with the next `serve`."""
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
    # A second SIGTERM makes an RQ worker kill its job.
    for end in (BaseProcess.terminate, BaseProcess.kill):
        for child in filter(BaseProcess.is_alive, children):
            end(child)
            child.join(2)


def _run_web(app: Flask, listener: socket.socket, processes: int) -> None:
    class Web(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            self.cfg.set("bind", f"fd://{listener.fileno()}")
            self.cfg.set("workers", min(processes, 4))
            # A threaded worker's time-out does not cut off a long upload.
            self.cfg.set("worker_class", "gthread")
            self.cfg.set("threads", WEB_THREADS)
            self.cfg.set("graceful_timeout", GRACE_SECONDS - 2)
            self.cfg.set("loglevel", "warning")
            self.cfg.set("control_socket_disable", True)

        def load(self) -> Flask:
            return app

    Web().run()
