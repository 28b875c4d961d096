"""Filling an empty pool from a backup. It holds all of it afterwards, or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from sqlalchemy import Connection, delete, func, select

from datapool.accounts.signing import SECRET_KEY_FILE
from datapool.backups import archive, tables
from datapool.backups.aftermath import settle
from datapool.backups.contents import FILES, FORMAT, MANIFEST, TABLES, Manifest, Totals
from datapool.backups.making import LISTED_FOLDERS
from datapool.database import MIGRATION_LOCK, revisions, upgrade
from datapool.errors import PoolError
from datapool.media.store import MEDIA
from datapool.pool import Pool
from datapool.retention.models import Pruning
from datapool.service.agreement import any_service_runs
from datapool.settings import Settings
from datapool.storage import Store
from datapool.storage.identity import claim_store, file_store
from datapool.storage.store import scratch_file
from datapool.storage.uploads import UPLOADS

# Merely starting a pool fills these.
_TABLES_OF_ANY_POOL, _FOLDER_OF_ANY_POOL = {file_store.name, Pruning.__tablename__}, "keys"
_FOLDERS = {UPLOADS, MEDIA, *LISTED_FOLDERS}


class _Head(msgspec.Struct):
    """What the manifest of any later format will still have."""

    format: int
    revision: str


def restore(pool: Pool, path: Path) -> Totals:
    with archive.reading(path) as entries, pool.engine.connect() as connection:
        # Its session settings and prepared statements must not outlive the restore.
        connection.detach()
        manifest = _manifest(pool.settings, *next(entries))
        _require_empty(pool, connection)
        totals, plain = Totals(manifest.made_at), tables.plain(connection)
        tables.drop_all(plain)
        upgrade(connection, manifest.revision)
        with _emptied_on_failure(pool.store):
            with tables.loading(plain, list(manifest.columns)):
                for name, chunks in entries:
                    if (table := name.removeprefix(TABLES)) in manifest.columns:
                        totals.rows += tables.load(plain, table, manifest.columns[table], chunks)
                    else:
                        _put(pool.store, name.removeprefix(FILES), chunks)
                        totals.files += 1
            tables.set_sequences(plain, manifest.sequences)
            upgrade(connection, "head")
            # Or this database would take the old pool's store for its own, and prune that.
            connection.execute(delete(file_store))
            settle(pool, connection, manifest.made_at)
            tables.analyse(plain)
            if not pool.settings.secret_key:
                pool.store.put(SECRET_KEY_FILE, manifest.secret_key.encode())
        connection.commit()
    claim_store(pool)
    return totals


def _manifest(settings: Settings, name: str, chunks: archive.Chunks) -> Manifest:
    content = b"".join(chunks)
    head = msgspec.json.decode(content, type=_Head) if name == MANIFEST else None
    if not head or head.format > FORMAT or head.revision not in revisions():
        raise PoolError("This backup was made by a newer datapool. Upgrade datapool to restore it.")
    manifest = msgspec.json.decode(content, type=Manifest)
    if settings.secret_key not in (None, manifest.secret_key):
        raise PoolError(
            "DATAPOOL_SECRET_KEY is not the key of this backup, which its links and stored passwords need. "
            "Set the key that the pool had, or unset it: the backup brings its own."
        )
    return manifest


def _require_empty(pool: Pool, connection: Connection) -> None:
    if any_service_runs(connection):
        raise PoolError(
            "A service of this pool is running. Restore into a new pool, and start it afterwards."
        )
    tables.plain(connection).execute(tables.PLAIN_SESSION)
    connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK, 0)))
    if any(table not in _TABLES_OF_ANY_POOL for table in tables.in_use(tables.plain(connection))):
        raise PoolError("This pool is not empty. Restore into a new DATAPOOL_HOME, or a new database.")
    if key := next(_files_in(pool.store), None):
        raise PoolError(
            f"This pool's file store is not empty: it has {key}. Restore into a new folder, bucket or prefix."
        )


def _files_in(store: Store) -> Iterator[str]:
    return (stored.key for folder in _FOLDERS - {_FOLDER_OF_ANY_POOL} for stored in store.list(folder))


@contextmanager
def _emptied_on_failure(store: Store) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for key in _files_in(store):
                store.delete(key)
        raise


def _put(store: Store, key: str, chunks: archive.Chunks) -> None:
    folder, *rest = key.split("/")
    if folder not in _FOLDERS or ".." in rest:
        raise PoolError(f"The backup holds {key}, which is no file of a pool. Nothing was restored.")
    with scratch_file(store) as path:
        with path.open("xb") as file:
            file.writelines(chunks)
        store.put(key, path)
