"""The operator changes the reference data. A change counts from the next run on."""

from typing import IO

from datapool.accounts.actors import Actor
from datapool.pool import Pool
from datapool.reference import adding
from datapool.reference.shelf import Label


def add_reference(
    pool: Pool, actor: Actor, file: IO[bytes], file_name: str, release: str | None = None
) -> Label:
    actor.require_operator()
    label = adding.add(pool.store, file, file_name, release)
    with pool.transaction() as session:
        actor.audit(session, "added reference data", f"{label.name}, digest {label.digest}")
    return label


def remove_reference(pool: Pool, actor: Actor, name: str) -> Label:
    actor.require_operator()
    label = adding.remove(pool.store, name)
    with pool.transaction() as session:
        actor.audit(session, "removed reference data", label.name)
    return label
