"""A database has one file store. Both hold the same random id, so a process with another store can tell."""

import secrets

from sqlalchemy import Boolean, CheckConstraint, Column, Table, Text, select
from sqlalchemy.dialects.postgresql import insert

from datapool.database import Base
from datapool.errors import StoreError
from datapool.pool import Pool
from datapool.storage import content_of, made_once

KEY = "store-id"

file_store = Table(
    "file_store",
    Base.metadata,
    Column("only_row", Boolean, CheckConstraint("only_row", "only_row"), primary_key=True),
    Column("store_id", Text, nullable=False),
)


def claim_store(pool: Pool) -> None:
    """The first service that starts decides which it is."""
    with pool.engine.begin() as connection:
        if not connection.scalar(select(file_store.c.store_id)):
            store_id = made_once(pool.store, KEY, secrets.token_hex(16).encode).decode().strip()
            connection.execute(insert(file_store).values((True, store_id)).on_conflict_do_nothing())
    require_own_store(pool)


def require_own_store(pool: Pool) -> None:
    """A folder that is not mounted just now looks like another store, so this counts as an outage."""
    with pool.engine.begin() as connection:
        expected = connection.scalar(select(file_store.c.store_id))
    if expected and (content_of(pool.store, KEY) or b"").strip() != expected.encode():
        settings = pool.settings
        raise StoreError(
            f"{settings.s3_url or settings.store_folder or settings.home} is not this database's file store. "
            "Give every process the same DATAPOOL_S3_URL or DATAPOOL_STORE_FOLDER. To move the store, copy "
            f"all of it. If it is lost, put a file {KEY} with the text {expected} in the new one."
        )
