"""Collects one batch's versions, traces and findings, counts them, and writes them by COPY."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec
from psycopg import Connection, sql
from sqlalchemy import Column, Table
from zstandard import ZstdCompressor

from datapool.formats.delivery import Piece
from datapool.master import tables
from datapool.master.stored import Stored
from datapool.provisions import models
from datapool.provisions.summary import Summary
from datapool.records import documents
from datapool.records.fields import RESTRICTED_FIELDS, changed_fields, filled_fields
from datapool.records.model import EXPIRED, AnyRecord, Article, Kind, kind_of
from datapool.records.words import search_words
from datapool.validators.framework import Finding

Change = Literal["new", "changed", "expired", "removed"]

_WIRE_TYPES = {"INTEGER": "int4", "BIGINT": "int8", "BOOLEAN": "bool", "ARRAY": "text[]", "BLOB": "bytea"}
# These come as UTF-8 bytes, and that is what text is in COPY's binary form.
_ENCODED_COLUMNS = ("document", "restricted", "findings")


class Link(msgspec.Struct, gc=False):
    """The records that a source's key stands for, and their versions once the run is published."""

    article_id: int | None = None
    article_run_id: int | None = None
    product_id: int | None = None
    product_run_id: int | None = None


class Writer:
    def __init__(self, run_id: int) -> None:
        self.run_id = run_id
        self.summary = Summary()
        self._versions: list[tuple[Any, ...]] = []
        self._traces: list[tuple[Any, ...]] = []
        self._findings: list[Finding] = []
        self._changed: dict[Kind, list[str]] = {"product": [], "article": []}
        self._gained: dict[Kind, list[str]] = {"product": [], "article": []}
        self._lost: dict[Kind, list[str]] = {"product": [], "article": []}
        self._source = bytearray()
        self._source_batch = 0

    def put(
        self,
        record_id: int,
        old: Stored[Any] | None,
        new: AnyRecord,
        identity: str | None = None,
        removed: bool = False,
    ) -> int:
        """Stage a record if it differs from MASTER's. Returns the run of the version it will then have."""
        kind = kind_of(new)
        if old and old.removed == removed and old.record == new:
            self.summary.count((kind,), "unchanged")
            return old.run_id
        live = not removed and (kind == "article" or new.status_code != EXPIRED)
        change = _change(old, live, removed)
        changed = changed_fields(old.record, new) if old else None
        self.summary.count((kind,), change)
        if change == "changed":
            self._changed[kind] += changed or ()
        if live:
            self._gained[kind] += filled_fields(new)
        if old and old.live:
            self._lost[kind] += filled_fields(old.record)
        public = change != "changed" or not RESTRICTED_FIELDS.issuperset(changed or ())
        product_id = new.product_id if isinstance(new, Article) else None
        self._versions.append(
            (
                *(self.run_id, record_id, kind, change, old and old.run_id, changed, public),
                *(new.number, new.gtin, new.status_code, product_id, identity, search_words(new)),
                *documents.encode(new),
            )
        )
        return self.run_id

    def trace(self, piece: Piece, source: bytes, link: Link, replayable: list[Finding] | None) -> None:
        """With `replayable`, even if empty, the next run may skip this piece."""
        digest = None if replayable is None else piece.digest
        relative = [shifted(finding, -piece.line) for finding in replayable or ()]
        changed = self.run_id in (link.article_run_id, link.product_run_id)
        self._trace(
            piece, digest, link, documents.to_json(relative) if relative else None, False, source * changed
        )

    def trace_refusal(self, piece: Piece, source: bytes) -> None:
        self._trace(piece, None, Link(), None, True, source)

    def _trace(
        self,
        piece: Piece,
        digest: bytes | None,
        link: Link,
        findings: bytes | None,
        refused: bool,
        source: bytes,
    ) -> None:
        where: tuple[int | None, ...] = (None, None, None)
        if source:
            self._source_batch = self._source_batch or piece.offset + 1
            where = (self._source_batch, len(self._source), len(source))
            self._source += source
        ids = msgspec.structs.astuple(link)
        self._traces.append((self.run_id, piece.key, digest, *ids, findings, refused, piece.line, *where))

    def report(self, findings: Iterable[Finding]) -> None:
        self._findings += findings

    def finish(self, connection: Connection[Any]) -> Summary:
        _copy(connection, tables.versions, self._versions)
        _copy(connection, tables.traces, self._traces)
        if self._source:
            packed = ZstdCompressor(level=1).compress(self._source)
            _copy(connection, tables.sources, [(self.run_id, self._source_batch, packed)])
        _copy(
            connection,
            models.findings,
            [(self.run_id, *msgspec.structs.astuple(one)) for one in self._findings],
        )
        self.summary.findings = dict(Counter(finding.check for finding in self._findings))
        for kind, gained in self._gained.items():
            filled = Counter(gained)
            filled.subtract(Counter(self._lost[kind]))
            self.summary.of(kind).filled_change = dict(filled)
            self.summary.of(kind).changed_fields = dict(Counter(self._changed[kind]))
        return self.summary


def shifted(finding: Finding, lines: int) -> Finding:
    """A finding is stored with its line within the record, since the record may move in the file."""
    return msgspec.structs.replace(finding, line=(finding.line or 0) + lines)


def _change(old: Stored[Any] | None, live: bool, removed: bool) -> Change:
    if removed:
        return "removed"
    if old is None or old.removed:
        return "new"
    return "expired" if old.live and not live else "changed"


def _copy(connection: Connection[Any], table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Rows have the table's columns, in their declared order."""
    if not rows:
        return
    columns = sql.SQL(", ").join(sql.Identifier(column.name) for column in table.columns)
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(sql.Identifier(table.name), columns)
    with connection.cursor().copy(statement) as copy:
        copy.set_types(list(map(_wire_type, table.columns)))
        for row in rows:
            copy.write_row(row)


def _wire_type(column: Column[Any]) -> str:
    return "bytea" if column.name in _ENCODED_COLUMNS else _WIRE_TYPES.get(str(column.type), "text")
