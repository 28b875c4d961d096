"""A try is counted beforehand, in case the file kills the process. An outage or a stop gives it back."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Update, func, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from datapool.database import now
from datapool.outages import is_outage
from datapool.pool import Pool
from datapool.provisions.models import STALLED, Provision, State

RETRY_SECONDS = 0.5


@contextmanager
def excusing(pool: Pool, session: Session, provision: Provision, patient: bool) -> Iterator[None]:
    """For an outage or a stop within the block. If PostgreSQL is what failed, `patient` waits for it."""
    own = update(Provision).filter_by(id=provision.id)
    # Without a format, it has yet to be seen whether it supersedes others.
    unsee = own.filter_by(state=State.queued).values(format=provision.format)
    # The lease may be lost, and another's try may have been counted meanwhile.
    attempts = func.least(Provision.attempts, provision.attempts)
    uncount = own.filter_by(state=State.processing).values(attempts=attempts)
    try:
        yield
    except BaseException as error:
        stopped = isinstance(error, KeyboardInterrupt | SystemExit)
        if stopped or is_outage(error):
            with suppress(OperationalError):
                session.rollback()
            if not stopped:
                uncount = uncount.values(progress=STALLED, state_since=now())
            _write(pool, [unsee, uncount], patient and not stopped)
        raise


def _write(pool: Pool, statements: list[Update], patient: bool) -> None:
    while True:
        try:
            with pool.transaction() as session:
                for statement in statements:
                    session.execute(statement)
            return
        except OperationalError as error:
            if not (patient and is_outage(error)):
                raise
        time.sleep(RETRY_SECONDS)
