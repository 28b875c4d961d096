"""A saved selection's scheduled run: its file goes to FTP(S) or SFTP."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from datapool.consumers.changes import snapshot
from datapool.consumers.cursors import unseen_from
from datapool.exports import copies, formats
from datapool.exports.downloads import file_stem
from datapool.exports.log import logged
from datapool.exports.models import Export, SavedSelection
from datapool.outbound import transfers
from datapool.outbound.remotes import Remote
from datapool.outbound.scheduler import Job
from datapool.pool import Pool


def _send(pool: Pool, schedule_id: int, remote: Remote) -> str:
    with pool.transaction() as session:
        saved = _of_schedule(session, schedule_id)
    selection, today = saved.selection, pool.settings.today()
    stem, suffix = file_stem(saved.name), formats.format_of(selection).suffix
    export = Export(supplier_id=saved.supplier_id, consumer_id=saved.consumer_id, selection_id=saved.id)
    export.made_by, export.file_name = "the schedule", f"{stem}.{suffix}"
    with ExitStack() as until_sent, TemporaryFile() as file:
        with snapshot(pool, saved.reader) as now:
            export.cursor, since = now.cursor, unseen_from(now.cursor)
            content = (
                copies.changes_of(now, saved, today) if saved.changes else formats.content_of(now, selection)
            )
            if content:
                losses = until_sent.enter_context(logged(pool, export))
                file.writelines(formats.blocks(content, selection, losses))
            now.connection.commit()
        if content:
            if saved.changes:
                export.file_name = f"{stem}-{export.id:08}.{suffix}"
            transfers.put(pool.settings, remote, export.file_name, file)
    with pool.engine.begin() as connection:
        unchanged = update(SavedSelection).filter_by(id=saved.id, restarts=saved.restarts)
        if connection.execute(unchanged.values(since=since, sent_on=today)).rowcount:
            copies.confirm(connection, saved.id)
    if not content:
        return "Nothing has changed, so no file was sent."
    left_out = f" Records that it had to leave out: {losses.records:,}." if losses.records else ""
    return f"Sent {export.file_name}.{left_out}"


def _of_schedule(session: Session, schedule_id: int) -> SavedSelection:
    return session.scalars(select(SavedSelection).filter_by(schedule_id=schedule_id)).one()


def _describe(session: Session, schedule_id: int) -> tuple[str, str]:
    saved = _of_schedule(session, schedule_id)
    return f"The scheduled export {saved.name}", f"/selections/{saved.id}"


JOB = Job("export", _send, _describe)
