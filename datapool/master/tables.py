"""The tables with a row for each record.

They are written in bulk by one writer at a time, so they have no foreign keys: checking those row by
row would take longer than the writing.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Sequence,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR

from datapool.database import Base, Code

pool_ids = Sequence("pool_ids", metadata=Base.metadata)


def _facet_columns() -> list[Column[str]]:
    """See `records.facets`. They have no index of their own, which a first load would pay for."""
    return [Column(name, Text) for name in ("brand", "etim_class", "features")]


# Written once and never changed. STAGING is the versions of a run that is not published.
versions = Table(
    "versions",
    Base.metadata,
    Column("run_id", Integer, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("kind", Code, nullable=False),
    Column("change", Code, nullable=False),
    Column("previous_run_id", Integer),
    Column("changed_fields", ARRAY(Text)),
    # False if only restricted values changed.
    Column("public", Boolean, nullable=False),
    Column("number", Code),
    Column("gtin", Code),
    Column("status_code", Code, nullable=False),
    Column("product_id", BigInteger),
    Column("identity", Code),
    Column("words", Text, nullable=False),
    *_facet_columns(),
    # How many of a product's media have neither a URL nor a stored file.
    Column("missing_files", Integer),
    # JSON, held as text so that PostgreSQL need not parse it on the way in.
    Column("document", Text, nullable=False),
    Column("restricted", Text),
    # For the report's filters. A first load has only new versions, and so does not pay for it.
    Index(None, "run_id", "change", "record_id", postgresql_where=text("change <> 'new'")),
)

# MASTER: each record's current version, and what it is searched by.
records = Table(
    "records",
    Base.metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("supplier_id", Integer, nullable=False),
    Column("channel_id", Integer, nullable=False),
    Column("run_id", Integer, nullable=False),
    # The last run that changed anything public.
    Column("public_run_id", Integer, nullable=False),
    # Of the runs that changed nothing public, the last that changed restricted prices, and `extra`.
    Column("prices_run_id", Integer),
    Column("extra_run_id", Integer),
    Column("kind", Code, nullable=False),
    # In the clean set.
    Column("removed", Boolean, nullable=False),
    Column("number", Code),
    Column("gtin", Code),
    Column("status_code", Code, nullable=False),
    Column("product_id", BigInteger),
    # See `search_index`.
    Column("words", TSVECTOR, nullable=False),
    *_facet_columns(),
    Index(None, "supplier_id", "kind", "id"),
    Index(None, "number"),
    Index(None, "gtin"),
    Index(None, "product_id", postgresql_where=text("product_id IS NOT NULL")),
    Index("records_removed_index", "id", postgresql_where=text("removed")),
    # The few articles that are older than their product.
    Index(None, "id", postgresql_where=text("product_id > id")),
    # New words wait in a list of up to 256 MB, which searches read too, and are sorted in after publishing.
    Index(None, "words", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 262_144}),
)

# The stored files of each version, so that a product can name one that came with another.
stored_files = Table(
    "stored_files",
    Base.metadata,
    Column("run_id", Integer, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("name", Code, primary_key=True),
    Column("supplier_id", Integer, nullable=False),
    Column("sha256", Code, nullable=False),
    Column("type", Code, nullable=False),
    Column("size", BigInteger, nullable=False),
    Index(None, "supplier_id", "name", "run_id", "record_id"),
    Index(None, "sha256"),
)

# The hash of each row that was deleted from there. Pruning deletes no other files, so a pool that is
# started on another's store does it no harm.
released_files = Table(
    "released_files",
    Base.metadata,
    Column("id", BigInteger, primary_key=True),
    Column("sha256", Code, nullable=False),
)


def deleting(table: str, rest: str) -> str:
    """The statement that deletes rows, known as `t`, of one of a run's tables."""
    statement = f"DELETE FROM {table} t {rest}"
    if table != stored_files.name:
        return statement
    return f"WITH gone AS ({statement} RETURNING t.sha256) INSERT INTO released_files (sha256) TABLE gone"


def _mapping_columns() -> list[Column]:  # type: ignore[type-arg]
    return [
        Column("key", Code, primary_key=True),
        # Of all that fed the record. Null if it must be read again in any case.
        Column("digest", LargeBinary),
        Column("article_id", BigInteger),
        Column("article_run_id", Integer),
        Column("product_id", BigInteger),
        # Null if another article describes the product.
        Column("product_run_id", Integer),
        # For when it is skipped: a line of JSON with its facts, and one with its own findings if it has any.
        Column("replay", Text),
    ]


# The lasting link from a source's key to its records, and the versions that it last produced.
mappings = Table(
    "channel_mappings",
    Base.metadata,
    Column("channel_id", Integer, primary_key=True),
    *_mapping_columns(),
    # Of the trace that this is a copy of.
    Column("run_id", Integer),
)

# What a run did with each record that it read. Publishing copies these to the channel mappings.
traces = Table(
    "traces",
    Base.metadata,
    Column("run_id", Integer, primary_key=True),
    *_mapping_columns(),
    Column("refused", Boolean, nullable=False),
    Column("line", BigInteger),
    # Where the record lies in `sources`. Null if it changed nothing.
    Column("source_batch", BigInteger),
    Column("source_start", Integer),
    Column("source_length", Integer),
    Index(None, "run_id", "key", postgresql_where=text("refused")),
)
# An article's traces are found through its products, so that a load pays for one index and not for two.
traced_record = func.coalesce(traces.c.product_id, traces.c.article_id)
Index("traces_record_index", traced_record)

# Records as they were delivered. Zstandard packs a batch far faster and smaller than each alone.
sources = Table(
    "sources",
    Base.metadata,
    Column("run_id", Integer, primary_key=True),
    Column("batch", BigInteger, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
