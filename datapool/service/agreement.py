"""Running services must use the same secrets, or links, sessions and logins would work only now and then.

Each holds a shared advisory lock on the fingerprint of every secret that it uses. So nothing is stored,
and a secret is changed by stopping all that use it.
"""

import hashlib
from typing import NamedTuple

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from datapool.database import AGREEMENT_LOCK
from datapool.errors import PoolError
from datapool.leases import leased, lock_holder
from datapool.pool import Pool

# A secret's place here is part of its lock.
_SETTINGS = ("SECRET_KEY", "FTP_CERTIFICATE", "SFTP_HOST_KEY")


class Secret(NamedTuple):
    setting: str
    # It, or the part of it that clients see.
    content: bytes


class Agreement:
    def __init__(self, pool: Pool, secrets: list[Secret]) -> None:
        self._pool, self._secrets = pool, secrets
        self._connection: Connection | None = None

    def hold(self) -> None:
        """Takes the locks, and takes them again if their connection has been lost."""
        if self._connection:
            try:
                self._connection.execute(select(1))
                self._connection.commit()
                return
            except DBAPIError:
                self.close()
        self._connection = connection = lock_holder(self._pool)
        try:
            # Or two that start together would both refuse.
            connection.execute(select(func.pg_advisory_xact_lock(AGREEMENT_LOCK, 0)))
            for secret in self._secrets:
                _join(connection, secret)
            connection.commit()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection.close()
        self._connection = None


def any_service_runs(connection: Connection) -> bool:
    return bool(connection.scalars(leased(_lock_of("SECRET_KEY"))).first())


def _lock_of(setting: str) -> int:
    return AGREEMENT_LOCK + 1 + _SETTINGS.index(setting)


def _join(connection: Connection, secret: Secret) -> None:
    lock = _lock_of(secret.setting)
    fingerprint = int.from_bytes(hashlib.sha256(secret.content).digest()[:4]) >> 1
    if set(connection.scalars(leased(lock))) - {fingerprint}:
        raise PoolError(
            f"Another running service of this pool has a different DATAPOOL_{secret.setting}. Give all the "
            "same one, or none. To change it, first stop all that use the old one."
        )
    connection.execute(select(func.pg_advisory_lock_shared(lock, fingerprint)))
