"""Deleting any number of rows in batches, in a time that grows only with their number."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import text
from sqlalchemy.orm import Session

from datapool.master.tables import deleting

BATCH_ROWS = 5_000

# What was deleted, and how many. Whoever iterates commits after each.
type Deleted = Iterator[tuple[str, int]]

# Statistics know little of any one run, and no batch may read a whole table.
_BY_INDEX = text("""
    SELECT set_config(name, 'off', true)
    FROM unnest(ARRAY['enable_seqscan', 'enable_hashjoin', 'enable_mergejoin', 'jit']) AS name
""")


def batches(session: Session, query: str, **names: object) -> Iterator[list[Any]]:
    """The query's one column. PostgreSQL holds it across commits, so no batch passes over earlier ones."""
    session.execute(_BY_INDEX)
    session.execute(text(f"DECLARE found NO SCROLL CURSOR WITH HOLD FOR {query}"), names)
    while batch := list(session.scalars(text(f"FETCH {BATCH_ROWS} FROM found"))):
        yield batch
    session.execute(text("CLOSE found"))


def delete(session: Session, statement: str, **names: object) -> int:
    session.execute(_BY_INDEX)
    return session.connection().execute(text(statement), names).rowcount


def delete_of_run(session: Session, table: str, key: str, run_id: int, condition: str = "true") -> Deleted:
    """The condition knows the row as `t`."""
    found = f"SELECT {key} FROM {table} t WHERE run_id = :run AND {condition}"
    # A row's address is quicker than any index, and `+ 0` tells the planner so.
    run = "run_id + 0" if key == "ctid" else "run_id"
    for batch in batches(session, found, run=run_id):
        statement = deleting(table, f"WHERE {run} = :run AND {key} = ANY(:batch)")
        yield table, delete(session, statement, run=run_id, batch=batch)
