"""The base of every table, and bringing a database up to date."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, DateTime, Engine, MetaData, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase

from datapool.errors import PoolError

MIGRATIONS = Path(__file__).parent / "migrations"

# The first key of each advisory lock.
MIGRATION_LOCK, LANE_LOCK, PUBLICATION_LOCK = 4701, 4702, 4703
AGREEMENT_LOCK = 4780  # and the next few
SCHEDULE_LOCK, WEBHOOK_LOCK = 4761, 4762
# Whoever holds FILES_LOCK shared keeps pruning from deleting any file.
PRUNING_LOCK, FILES_LOCK = 4791, 4792

# Codes compare byte by byte, whatever the database's locale.
Code = Text(collation="C")


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "ix": "%(table_name)s_%(column_0_N_name)s_index",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "ck": "%(table_name)s_%(constraint_name)s_check",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: DateTime(timezone=True),
        list[str]: ARRAY(Text),
        dict[str, Any]: JSONB,
    }


MAX_ID = 2**31 - 1
MAX_POOL_ID = 2**63 - 1


def now() -> datetime:
    return datetime.now(UTC)


def revisions() -> list[str]:
    """Importing Alembic takes longer than most commands, so file names tell whether it is needed."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def migrate(engine: Engine) -> None:
    with engine.begin() as connection:
        if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
            raise PoolError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
        current = _revision(connection)
        if current == revisions()[-1]:
            return
        if current and current not in revisions():
            raise PoolError("This database was written by a newer datapool. Upgrade datapool to open it.")
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock, 0)"), {"lock": MIGRATION_LOCK})
        upgrade(connection, "head")


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _revision(connection: Connection) -> str | None:
    exists = connection.scalar(text("SELECT count(*) FROM pg_tables WHERE tablename = 'alembic_version'"))
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if exists else None
