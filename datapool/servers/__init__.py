"""The pool's PostgreSQL and Valkey: external where the settings name them, embedded otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from datapool.servers.postgres import Postgres
from datapool.servers.server import Server
from datapool.servers.sharing import shared
from datapool.servers.valkey import Valkey
from datapool.settings import Settings

__all__ = ["Addresses", "revive", "running"]


class Addresses(NamedTuple):
    database_url: str
    redis_url: str


@contextmanager
def running(settings: Settings) -> Iterator[Addresses]:
    """Start or join the embedded servers that are needed. The last process to leave stops them."""
    external: dict[type[Server], str | None] = {Valkey: settings.redis_url, Postgres: settings.database_url}
    with shared([kind for kind, url in external.items() if not url], settings.home) as embedded:
        yield Addresses(settings.database_url or embedded[Postgres], settings.redis_url or embedded[Valkey])


def revive(settings: Settings) -> None:
    """For a process that is `running` them: joining once more starts those that have died."""
    with running(settings):
        pass
