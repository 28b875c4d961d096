"""The pool's PostgreSQL and Valkey: external where the settings name them, embedded otherwise."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from datapool.servers.postgres import Postgres
from datapool.servers.sharing import shared
from datapool.servers.valkey import Valkey
from datapool.settings import Settings

__all__ = ["Addresses", "running"]


class Addresses(NamedTuple):
    database_url: str
    redis_url: str


@contextmanager
def running(settings: Settings) -> Iterator[Addresses]:
    """Start or join the embedded servers that are needed. The last process to leave stops them."""
    with ExitStack() as stack:
        yield Addresses(
            settings.database_url or stack.enter_context(shared(Postgres, settings.home)),
            settings.redis_url or stack.enter_context(shared(Valkey, settings.home)),
        )
