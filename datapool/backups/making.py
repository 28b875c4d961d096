"""A backup of a running pool: the tables in one snapshot, and the files that this snapshot names.

Those files never change, and pruning deletes none meanwhile.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import psycopg

from datapool.accounts.signing import secret_key
from datapool.backups import archive, tables
from datapool.backups.contents import FILES, MANIFEST, TABLES, Manifest, Totals
from datapool.database import FILES_LOCK, MIGRATION_LOCK
from datapool.errors import PoolError
from datapool.media.store import media_key
from datapool.pool import Pool
from datapool.storage import Store
from datapool.storage.identity import require_own_store
from datapool.storage.uploads import upload_key

# These are taken as they lie there.
LISTED_FOLDERS = ("keys", "reference", "exports")

_SAMPLES = "SELECT sample_key FROM channels WHERE sample_key IS NOT NULL"
_UPLOADS_AND_MEDIA = """
    SELECT file_key, NULL FROM provisions WHERE file_key IS NOT NULL AND file_pruned_at IS NULL
    UNION ALL SELECT DISTINCT NULL, sha256 FROM stored_files
"""


def back_up(pool: Pool, path: Path) -> Totals:
    require_own_store(pool)
    with archive.writing(path) as add, pool.connect() as connection:
        connection.execute(tables.PLAIN_SESSION)
        for lock in (MIGRATION_LOCK, FILES_LOCK):
            connection.execute("SELECT pg_advisory_lock_shared(%s, 0)", [lock])
        connection.commit()
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        manifest = manifest_of(connection, secret_key(pool.settings))
        add(MANIFEST, [msgspec.json.encode(manifest)])
        totals = Totals(manifest.made_at)
        add_files = partial(_add_files, add, pool.store, totals)

        # These come first, since people can replace them at any moment.
        add_files(upload_key(key) for (key,) in connection.execute(_SAMPLES))
        add_files(stored.key for folder in LISTED_FOLDERS for stored in pool.store.list(folder))
        totals.rows = add_tables(add, connection, manifest)
        if not totals.rows:
            # Opening it has only just made it, as when cron lacks the pool's settings.
            raise PoolError(
                f"The pool in {pool.settings.home} has never been used, so no backup was written. "
                "Give this command the pool's own DATAPOOL_HOME or DATAPOOL_DATABASE_URL."
            )
        with connection.cursor("named_files", withhold=True) as named:
            named.execute(_UPLOADS_AND_MEDIA)
            # The files may take hours, and a snapshot keeps PostgreSQL from tidying.
            connection.commit()
            connection.autocommit = True
            add_files(upload_key(key) if key else media_key(sha256) for key, sha256 in named)
    return totals


def manifest_of(connection: psycopg.Connection[Any], key: str) -> Manifest:
    [(revision, now)] = connection.execute("SELECT version_num, now() FROM alembic_version")
    columns, sequences = tables.columns(connection), tables.sequences(connection)
    return Manifest(revision=revision, made_at=now, secret_key=key, columns=columns, sequences=sequences)


def add_tables(add: archive.Add, connection: psycopg.Connection[Any], manifest: Manifest) -> int:
    """Returns how many rows."""
    cursor, rows = connection.cursor(), 0
    for table, columns in manifest.columns.items():
        add(TABLES + table, tables.rows_of(cursor, table, columns))
        rows += cursor.rowcount
    return rows


def _add_files(add: archive.Add, store: Store, totals: Totals, keys: Iterable[str]) -> None:
    for key in keys:
        try:
            file = store.open(key)
        except FileNotFoundError:
            totals.missing.append(key)
            continue
        with file:
            add(FILES + key, iter(partial(file.read, archive.PART_BYTES), b""))
        totals.files += 1
