"""Time that passes for retention alone."""

from datetime import timedelta

from sqlalchemy import text

from datapool.retention import pruning

_AGE = """
    WITH provisions AS (
        UPDATE provisions SET state_since = state_since - :age
        WHERE state IN ('published', 'rejected', 'failed') AND (:all OR supplier_id = :supplier)
    ), publications AS (
        UPDATE publications SET published_at = published_at - :age WHERE :all OR supplier_id = :supplier
    ), mails AS (UPDATE mails SET created_at = created_at - :age)
    UPDATE webhook_attempts SET at = at - :age
"""


def let_pass(pool, days, supplier=None):
    names = {"age": timedelta(days=days), "all": not supplier, "supplier": supplier.id if supplier else 0}
    with pool.engine.begin() as connection:
        connection.execute(text(_AGE), names)


def prune_all(pool):
    let_pass(pool, days=731)
    return pruning.prune(pool)[0]


def rows(pool, table):
    with pool.engine.connect() as connection:
        return connection.scalar(text(f"SELECT count(*) FROM {table}"))


def timeless(records):
    """Letting time pass changes when they were modified."""
    return {key: record | {"modified_at": None} for key, record in records.items()}
