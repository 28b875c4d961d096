"""The world has seen what came after the backup, and the restored pool has not. Nobody may miss that.

A later cursor is refused by itself, since it names a position that this pool lacks.
"""

from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select, update
from sqlalchemy.orm import Session

from datapool.accounts.actors import COMMAND_LINE
from datapool.database import now
from datapool.exports.models import Export, SavedSelection
from datapool.master.positions import positions, take_position
from datapool.outbound.failures import recipients
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.notices import send_notice
from datapool.webhooks.models import Webhook
from datapool.webhooks.sending import stop_sending

MIN_SKIPPED_IDS = 1_000


def settle(pool: Pool, connection: Connection, made_at: datetime) -> None:
    """Within the restore's transaction."""
    moment = f"{made_at.astimezone(pool.settings.time_zone):%Y-%m-%d %H:%M %Z}"
    what = f"The pool was restored from a backup of {moment}."
    with pool.sessions(bind=connection) as session:
        session.execute(update(positions).filter_by(id=take_position(session).id).values(restored=True))
        _skip_ids(session, now() - made_at)
        for webhook in session.scalars(select(Webhook)).all():
            advice = "If it has sent anything since then, empty your copy and start it again."
            stop_sending(pool.settings, session, webhook, f"{what} {advice}")
        for saved in session.scalars(select(SavedSelection).filter_by(changes=True)).all():
            if saved.schedule:
                text = (
                    f"{what}\n\nThe next file of {saved.name} has everything. It names no removal of a "
                    "record that was first sent after that moment, so empty your copy before you load it.\n"
                )
                subject = f"The scheduled export {saved.name} starts again"
                send_notice(session, recipients(session, saved.schedule), subject, text)
        COMMAND_LINE.audit(session, "restored backup", f"of {moment}")
        session.flush()


def _skip_ids(session: Session, lost: timedelta) -> None:
    """An e-mailed link to a lost provision must open no other, and a sent file's number must not return."""
    skipped = max(MIN_SKIPPED_IDS, int(lost.total_seconds()))
    for table in (Provision.__tablename__, Export.__tablename__):
        sequence = func.pg_get_serial_sequence(table, "id")
        session.execute(select(func.setval(sequence, func.nextval(sequence) + skipped)))
