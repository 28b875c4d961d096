"""A pool of real processes on a small disk of its own, and the faults that can befall it."""

import errno
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil

from datapool.pool import open_pool
from datapool.settings import Settings
from tests.service.serving import as_environment, eventually, started
from tests.support import reserve_port

DISK_BYTES = 512 * 1024**2


@contextmanager
def victim_in(folder, certificate):
    with ExitStack() as stack:
        mount = subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES},mode=700", "tmpfs", folder],
            capture_output=True,
            text=True,
        )
        if not mount.returncode:
            stack.callback(subprocess.run, ["umount", folder], check=True)
        trust = {"allowed_networks": "127.0.0.1", "trusted_certificates": certificate}
        settings = Settings(home=folder / "home", port=reserve_port(), **trust)
        pool = stack.enter_context(open_pool(settings))
        (scratch := folder / "scratch").mkdir()
        environment = as_environment(port=settings.port, cores=2, **trust) | {"TMPDIR": str(scratch)}

        def start(name):
            return name, stack.enter_context(started(name, settings.home, environment))[0]

        with ThreadPoolExecutor() as threads:
            services = dict(threads.map(start, ("worker", "scheduler", "web")))
        yield Victim(pool, folder, services, mount.stderr.strip())


class Victim:
    """Each fault is a context, within which it lasts. Nobody but the pool starts anything again."""

    def __init__(self, pool, disk, services, why_not_mounted):
        self.pool, self.disk, self.why_not_mounted = pool, disk, why_not_mounted
        self._services = services

    @contextmanager
    def killed_worker(self, chance):
        """The workers, the processes that they forked for batches, or both."""
        workers = self._services["worker"].children()
        forked = [child for worker in workers for child in worker.children()]
        _kill(chance.choice([workers, forked or workers, workers + forked]))
        yield

    @contextmanager
    def killed_web(self, chance):
        """Gunicorn's workers, with or without their master."""
        web = self._services["web"]
        spared = chance.choice([web.children(), []])
        _kill([process for process in web.children(recursive=True) if process not in spared])
        yield

    @contextmanager
    def killed_valkey(self, _):
        _kill([self._own_server(self.pool.redis.info()["process_id"])])
        yield

    @contextmanager
    def emptied_valkey(self, _):
        self.pool.redis.flushall()
        yield

    @contextmanager
    def killed_postgres(self, chance):
        """The postmaster, its children, or both."""
        pid_file = self.pool.settings.home / "servers" / "postgresql" / "postmaster.pid"
        postmaster = self._own_server(int(pid_file.read_text().split()[0]))
        children = postmaster.children()
        _kill(chance.choice([[postmaster], children, [postmaster, *children]]))
        yield
        # Without their postmaster they go on for a moment.
        eventually(lambda: not any(map(_is_alive, children)))

    @contextmanager
    def full_disk(self, chance):
        """With a little room left at times, so that it runs out further on."""
        assert os.path.ismount(self.disk) and psutil.disk_usage(self.disk).total == DISK_BYTES
        ballast = self.disk / "ballast"
        try:
            with ballast.open("wb") as file:
                _fill(file)
                file.truncate(ballast.stat().st_size - chance.choice([0, 0, 0, 2**14, 2**17]))
            yield
            time.sleep(chance.uniform(0.5, 3))
        finally:
            ballast.unlink()

    def kill_workers(self):
        _kill(self._services["worker"].children(recursive=True))

    def _own_server(self, pid):
        process = psutil.Process(pid)
        assert process.cwd().startswith(f"{self.pool.settings.home}/")
        return process


FAULTS = ("killed_worker", "killed_web", "killed_valkey", "emptied_valkey", "killed_postgres", "full_disk")


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _fill(file):
    size, step = 0, 2**26
    while step >= 4096:
        try:
            os.posix_fallocate(file.fileno(), size, step)
            size += step
        except OSError as error:
            assert error.errno == errno.ENOSPC
            step //= 2
