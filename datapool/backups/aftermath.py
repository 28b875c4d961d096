"""The world has seen what came after the backup, and the restored pool has not. Nobody may miss that.

A later cursor is refused by itself, since it names a position that this pool lacks.
"""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select, text, update
from sqlalchemy.orm import Session

from datapool.accounts.actors import COMMAND_LINE
from datapool.database import now
from datapool.exports.models import SavedSelection
from datapool.master.positions import positions, take_position
from datapool.outbound.failures import recipients
from datapool.pool import Pool
from datapool.provisions.notices import send_notice
from datapool.webhooks.models import Webhook
from datapool.webhooks.sending import stop_sending

# For clocks that differ.
SPARE_SECONDS = 1_000
# More ids than a pool gives out. At these rates an integer lasts 68 years, and a pool id stays exact in
# JavaScript for 285.
_SKIP_IDS = text("""
    SELECT setval(name, nextval(name) + ids_a_second * :seconds)
    FROM pg_sequences, quote_ident(sequencename) AS name,
        cast(CASE data_type WHEN 'bigint'::regtype THEN 1000000 ELSE 1 END AS bigint) AS ids_a_second
    WHERE schemaname = current_schema()
""")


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
                body = (
                    f"{what}\n\nThe next file of {saved.name} has everything. It names no removal of a "
                    "record that was first sent after that moment, so empty your copy before you load it.\n"
                )
                subject = f"The scheduled export {saved.name} starts again"
                send_notice(session, recipients(session, saved.schedule), subject, body)
        COMMAND_LINE.audit(session, "restored backup", f"of {moment}")
        session.flush()


def _skip_ids(session: Session, lost: timedelta) -> None:
    """An id that someone has kept, or that is in a link or a file's name, must come to mean nothing else."""
    session.execute(_SKIP_IDS, {"seconds": max(0, int(lost.total_seconds())) + SPARE_SECONDS})
