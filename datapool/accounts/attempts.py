"""Limits on attempts to get in, shared by the pages, FTP and SFTP.

Sign-in limits count by network address, so that wrong guesses from elsewhere lock nobody out.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv6Address, IPv6Network
from typing import Any

from limits import parse
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter, RateLimiter
from redis import RedisError

from datapool.pool import Pool

log = logging.getLogger(__name__)

_in_this_process = FixedWindowRateLimiter(MemoryStorage())


@dataclass(frozen=True)
class Allowance:
    rate: str
    key: str

    def is_spent(self, pool: Pool) -> bool:
        try:
            return not _shared(pool).test(parse(self.rate), self.key)
        except RedisError:
            return not _in_this_process.test(parse(self.rate), self.key)

    def spend(self, pool: Pool) -> bool:
        """False if there was nothing left."""
        try:
            return _shared(pool).hit(parse(self.rate), self.key)
        except RedisError as error:
            log.warning("Counting attempts in this process alone: %s", error)
            return _in_this_process.hit(parse(self.rate), self.key)


@dataclass(frozen=True)
class SignIn:
    """One attempt with a password. Only those that fail are counted."""

    pool: Pool
    account: str
    address: str

    def is_barred(self) -> bool:
        return any(allowance.is_spent(self.pool) for allowance in self._allowances())

    def failed(self) -> None:
        for allowance in self._allowances():
            allowance.spend(self.pool)

    def _allowances(self) -> tuple[Allowance, Allowance]:
        source = f"passwords from {_network(self.address)}"
        return (
            Allowance("10 per 5 minutes", f"{source} for {self.account[:300]!a}"),
            Allowance("60 per minute", source),
        )


def unknown_keys_from(address: str) -> Allowance:
    """Apart from passwords, and wider: an honest SSH client offers each key that it has."""
    return Allowance("300 per minute", f"keys from {_network(address)}")


def resets_from(address: str) -> Allowance:
    return Allowance("10 per 15 minutes", f"resets from {_network(address)}")


def resets_for(email: str) -> Allowance:
    return Allowance("3 per hour", f"resets for {email}")


def invitations_for(supplier_id: int | None) -> Allowance:
    return Allowance("50 per day", f"invitations for {supplier_id}")


def fault_reports(consumer_id: int, supplier: str) -> tuple[Allowance, Allowance]:
    """Each is an e-mail to the supplier."""
    key = f"fault reports from {consumer_id}"
    return Allowance("20 per hour", f"{key} for {supplier}"), Allowance("200 per day", key)


def _network(address: str) -> str:
    """One IPv6 customer has a whole /64."""
    with suppress(ValueError):
        parsed = IPv6Address(address)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


@cache
def _shared(pool: Pool) -> RateLimiter:
    options: dict[str, Any] = {"connection_pool": pool.redis.connection_pool}
    return FixedWindowRateLimiter(RedisStorage("redis://", **options))
