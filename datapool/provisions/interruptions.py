"""A try is counted beforehand, in case the file kills the process. An outage or a stop gives it back."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, update
from sqlalchemy.orm import Session

from datapool.database import now
from datapool.leases import write_instead
from datapool.outages import is_outage
from datapool.pool import Pool
from datapool.provisions.models import STALLED, Provision, State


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
            if not stopped:
                uncount = uncount.values(progress=STALLED, state_since=now())
            write_instead(pool, session, [unsee, uncount], patient and not stopped)
        raise
