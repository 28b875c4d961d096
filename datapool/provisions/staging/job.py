"""All that a run depends on besides its file and MASTER."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from psycopg import Connection
from xxhash import xxh3_128_digest

import datapool
from datapool.master.look_ups import world_of
from datapool.pool import Connections, Pool
from datapool.records.documents import to_json
from datapool.scripts.rules import Calculator
from datapool.validators.framework import Rules
from datapool.validators.questions import UNKNOWN_VALUE

BATCH_RECORDS = 400


@dataclass(frozen=True)
class Job:
    pool: Pool
    run_id: int
    supplier_id: int
    channel_id: int
    today: date
    rules: Rules
    # The supplier's latest published runs.
    recent_reports: list[int]
    # Takes the step's name, and how many of how many records are done.
    progress: Callable[[str, int, int], None]
    connections: Connections
    # The delivery's.
    context: bytes = b""

    @property
    def has_master(self) -> bool:
        return bool(self.recent_reports)

    @cached_property
    def has_files(self) -> bool:
        """Whether pictures or documents of the supplier's have ever been published."""
        query = "SELECT FROM publications WHERE supplier_id = %s AND has_files LIMIT 1"
        return self.has_master and bool(self.connection.execute(query, [self.supplier_id]).rowcount)

    @cached_property
    def digest(self) -> bytes:
        """Of all that feeds a record from outside its piece. When it changes, nothing is skipped."""
        answer = self.rules.answers.get(UNKNOWN_VALUE.code)
        mapped = answer and answer.mapping and (answer.choice, answer.mapping, answer.exceptions)
        attributes = [replace(one, caption="") for one in self.rules.attributes.values()]
        rules = [self.rules.reference.digest, self.rules.severities, mapped or None, attributes]
        return xxh3_128_digest(to_json([_CODE_DIGEST, self.context, *rules]))

    @cached_property
    def calculator(self) -> Calculator:
        attributes = list(self.rules.attributes.values())
        return Calculator(world_of(self.connections.own, self.supplier_id, self.today, attributes))

    @property
    def connection(self) -> Connection[Any]:
        return self.connections.own()


def id_batches(ids: Collection[int]) -> list[list[int]]:
    return list(map(list, batched(sorted(ids), BATCH_RECORDS, strict=False)))


def _code_digest() -> bytes:
    """The source itself is the version of readers, checks and merge, so nobody can forget to raise it."""
    root = Path(datapool.__file__).parent
    packages = "records formats standards reference validators scripts plans provisions/staging"
    sources = [
        path
        for package in packages.split()
        for path in sorted((root / package).rglob("*.*"))
        if path.parent.name != "__pycache__"
    ]
    return xxh3_128_digest(b"\0".join(path.read_bytes() for path in sources))


# Taken now, since an upgrade may replace the files under a process that goes on running.
_CODE_DIGEST = _code_digest()
