"""What each of the four services consists of."""

import logging
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from redis import RedisError
from sqlalchemy.exc import OperationalError

from datapool.database import now
from datapool.drop import ftp, keys, sftp, shelf
from datapool.errors import PoolError
from datapool.pool import Pool
from datapool.provisions import intake
from datapool.service import jobs
from datapool.service.agreement import Secret
from datapool.service.children import Role
from datapool.service.stopping import came_of_stop, until_stopped, was_asked_to_stop
from datapool.settings import Settings
from datapool.web import create_app

log = logging.getLogger(__name__)

SWEEP_SECONDS, TIDY_SECONDS = 2, 600
ABANDONED_AFTER = timedelta(days=1)
WEB_THREADS = 8


class Service(NamedTuple):
    roles: list[Role]
    # Beside the secret key, which all have.
    secrets: tuple[Secret, ...] = ()


def web(pool: Pool, sockets: ExitStack) -> Service:
    listener = sockets.enter_context(_listen(pool.settings.host, pool.settings.port, "PORT"))
    return Service([partial(_run_gunicorn, create_app(pool), listener, pool.settings)])


def worker(pool: Pool, _: ExitStack) -> Service:
    others = [partial(jobs.run_worker, pool, name) for name in ("mail", *jobs.CREWS)]
    return Service([*others, *[partial(jobs.run_worker, pool, "lanes")] * pool.settings.workers])


def scheduler(pool: Pool, _: ExitStack) -> Service:
    """Several may run: they only wake workers, and delete what nobody needs."""
    return Service(
        [partial(_every, SWEEP_SECONDS, jobs.sweep, pool), partial(_every, TIDY_SECONDS, tidy, pool)]
    )


def drop(pool: Pool, sockets: ExitStack) -> Service:
    settings = pool.settings
    roles: list[Role] = [
        partial(ftp.prepare(pool), sockets.enter_context(_listen(*settings.ftp_address, "FTP_PORT"))),
        partial(sftp.prepare(pool), sockets.enter_context(_listen(*settings.sftp_address, "SFTP_PORT"))),
    ]
    certificate = Secret("FTP_CERTIFICATE", keys.certificate_path(settings).read_bytes())
    host_keys = Secret("SFTP_HOST_KEY", b"".join(key.public_data for key in keys.host_keys(settings)))
    return Service(roles, (certificate, host_keys))


SERVICES = {service.__name__: service for service in (web, drop, worker, scheduler)}


def tidy(pool: Pool) -> None:
    intake.remove_abandoned(pool, now() - ABANDONED_AFTER)
    shelf.remove_abandoned(pool.store, now() - ABANDONED_AFTER)


def _every(seconds: int, task: Callable[[Pool], None], pool: Pool) -> None:
    with until_stopped():
        while not was_asked_to_stop():
            try:
                task(pool)
            except (OperationalError, RedisError, OSError) as error:
                if came_of_stop(error):
                    raise
                log.warning("Could not %s: %s", task.__name__, error)
            time.sleep(seconds)


def _listen(host: str, port: int, setting: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PoolError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another DATAPOOL_{setting}."
        ) from None


class _IntoThePoolsLog(Logger):  # type: ignore[misc]
    """Gunicorn's own handler would write other lines, and a failed request's signed link in them."""

    def setup(self, cfg: object) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


def _run_gunicorn(app: Flask, listener: socket.socket, settings: Settings) -> None:
    class Web(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            self.cfg.set("bind", f"fd://{listener.fileno()}")
            self.cfg.set("workers", min(settings.cores, 4))
            # A threaded worker's time-out does not cut off a long upload.
            self.cfg.set("worker_class", "gthread")
            self.cfg.set("threads", WEB_THREADS)
            self.cfg.set("graceful_timeout", settings.grace_seconds)
            self.cfg.set("loglevel", "warning")
            self.cfg.set("logger_class", _IntoThePoolsLog)
            self.cfg.set("control_socket_disable", True)

        def load(self) -> Flask:
            return app

    Web().run()
