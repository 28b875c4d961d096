"""Running services: one process that starts theirs, keeps them alive, and reports their health."""

import itertools
import logging
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing

from redis import RedisError
from sqlalchemy.exc import OperationalError

from datapool import servers
from datapool.accounts.signing import secret_key
from datapool.database import now
from datapool.errors import PoolError
from datapool.pool import Pool
from datapool.service import health
from datapool.service.agreement import Agreement, Secret
from datapool.service.children import Children
from datapool.service.roles import ABANDONED_AFTER, SERVICES, TIDY_SECONDS
from datapool.service.stopping import was_asked_to_stop
from datapool.storage.identity import claim_store, require_own_store

log = logging.getLogger(__name__)

BEAT_SECONDS = 2


def serve(pool: Pool, announce: Callable[[], None], names: Iterable[str] = SERVICES) -> None:
    """Runs until it is interrupted."""
    settings = pool.settings
    claim_store(pool)
    with ExitStack() as stack:
        services = {name: SERVICES[name](pool, stack) for name in names}
        secrets = [Secret("SECRET_KEY", secret_key(settings).encode())]
        secrets += (secret for service in services.values() for secret in service.secrets)
        agreement = stack.enter_context(closing(Agreement(pool, secrets)))
        agreement.hold()

        children = Children([(name, role) for name, service in services.items() for role in service.roles])
        stack.callback(children.stop, settings.grace_seconds)
        for name in services:
            stack.callback(health.withdraw, settings, name)
        children.start()
        announce()
        for beat in itertools.takewhile(lambda _: not was_asked_to_stop(), itertools.count()):
            problems = _look_around(pool, agreement, tidy=beat % (TIDY_SECONDS // BEAT_SECONDS) == 0)
            bereaved = children.replace_dead()
            for name in services:
                own = ["One of its processes has just been replaced."] if name in bereaved else []
                health.report(settings, name, problems + own)
            time.sleep(BEAT_SECONDS)


def _look_around(pool: Pool, agreement: Agreement, tidy: bool) -> list[str]:
    """What is wrong with the servers that all services need."""
    try:
        try:
            agreement.hold()
            pool.redis.ping()
        except OperationalError, RedisError:
            servers.revive(pool.settings)
            agreement.hold()
            pool.redis.ping()
        require_own_store(pool)
        if tidy:
            pool.store.remove_leftovers(now() - ABANDONED_AFTER)
    except OperationalError as error:
        problem = f"PostgreSQL does not answer: {error.orig}"
    except RedisError as error:
        problem = f"Redis does not answer: {error}"
    except (PoolError, OSError) as error:
        problem = str(error)
    else:
        return []
    log.warning("%s", problem)
    return [problem]
