"""Collects one batch's versions, traces and findings, counts them, and writes them by COPY."""

from collections import Counter
from collections.abc import Iterable, Sequence
from compression import zstd
from typing import Any, Literal

import msgspec
from msgspec.structs import astuple
from psycopg import Connection, sql
from sqlalchemy import Column, Table

from datapool.formats.delivery import Piece
from datapool.master import tables
from datapool.master.stored import Stored
from datapool.phrases import say
from datapool.provisions import models
from datapool.provisions.staging.attaching import missing_names, stored_by_name
from datapool.provisions.staging.job import Job
from datapool.provisions.summary import Summary
from datapool.records import documents
from datapool.records.entry import Entry
from datapool.records.facets import facet_values
from datapool.records.fields import RESTRICTED_FIELDS, changed_fields
from datapool.records.keys import number_of
from datapool.records.model import EXPIRED, AnyRecord, Article, Kind, Product, kind_of
from datapool.records.words import search_words
from datapool.validators.attributes import RULE_FAILED
from datapool.validators.framework import Finding
from datapool.validators.identifiers import MAX_NUMBER_LENGTH

Change = Literal["new", "changed", "expired", "removed"]

_WIRE_TYPES = {"INTEGER": "int4", "BIGINT": "int8", "BOOLEAN": "bool", "ARRAY": "text[]", "BLOB": "bytea"}
# These come as UTF-8 bytes, and that is what text is in COPY's binary form.
_ENCODED_COLUMNS = ("document", "restricted", "replay", "message")


class Link(msgspec.Struct, gc=False):
    """The records that a source's key stands for, and their versions once the run is published."""

    article_id: int | None = None
    article_run_id: int | None = None
    product_id: int | None = None
    product_run_id: int | None = None


class Replay(msgspec.Struct, gc=False):
    """What a later run needs of a record in order to skip it."""

    facts: bytes
    findings: list[Finding]


class Writer:
    def __init__(self, job: Job) -> None:
        self.job, self.run_id = job, job.run_id
        self.summary = Summary()
        # Products whose calculated attributes must be worked out again, even from the same source.
        self.unsettled: set[int] = set()
        # Each record with the first columns of its row.
        self._versions: list[tuple[AnyRecord, tuple[Any, ...]]] = []
        self._traces: list[tuple[Any, ...]] = []
        self._files: list[tuple[Any, ...]] = []
        self._findings: list[Finding] = []
        self._changed: dict[Kind, list[str]] = {"product": [], "article": []}
        self._gained: list[AnyRecord] = []
        self._lost: list[AnyRecord] = []
        self._source = bytearray()
        self._source_batch = 0

    def put(
        self,
        record_id: int,
        old: Stored[Any] | None,
        new: AnyRecord,
        identity: str | None = None,
        removed: bool = False,
        entry: Entry | None = None,
    ) -> int:
        """Stage a record if it differs from MASTER's. Returns the run of the version it will then have."""
        kind = kind_of(new)
        if isinstance(new, Product) and self.job.calculator.rules:
            new = self._calculated(record_id, new, entry)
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
            self._gained.append(new)
        if old and old.live:
            self._lost.append(old.record)
        public = change != "changed" or not RESTRICTED_FIELDS.issuperset(changed or ())
        product_id = new.product_id if isinstance(new, Article) else None
        facts = (new.number, new.gtin, new.status_code, product_id, identity)
        self._versions.append(
            (new, (self.run_id, record_id, kind, change, old and old.run_id, changed, public, *facts))
        )
        return self.run_id

    def _calculated(self, record_id: int, product: Product, entry: Entry | None) -> Product:
        """Here, so that no way of changing a product can leave its calculated attributes behind."""
        product, failures = self.job.calculator.calculate(product)
        number, line = (entry.key, entry.line) if entry else (product.number, None)
        for key, problem in failures:
            message = say("The rule gives no value: {problem}.", problem=problem)
            self._findings.append(RULE_FAILED.finding(message, number, f"attributes.{key}", line=line))
        if failures or not self.job.calculator.is_pure:
            self.unsettled.add(record_id)
        return product

    def _version_rows(self) -> list[tuple[Any, ...]]:
        """A column at a time, which is kinder to the processor's caches."""
        searched = [(search_words(record), *facet_values(record)) for record, _ in self._versions]
        missing = [
            self._note_files(head[1], record) if isinstance(record, Product) else None
            for record, head in self._versions
        ]
        encoded = [documents.encode(record) for record, _ in self._versions]
        columns = zip(self._versions, searched, missing, encoded, strict=True)
        return [(*head, *terms, its_missing, *both) for (_, head), terms, its_missing, both in columns]

    def _note_files(self, record_id: int, product: Product) -> int:
        """Returns how many are missing."""
        for name, file in stored_by_name(product.media).items():
            self._files.append((self.run_id, record_id, name, self.job.supplier_id, *astuple(file)[:3]))
        return len(missing_names(product.media))

    def trace(self, piece: Piece, source: bytes, link: Link, replay: Replay | None) -> None:
        """With `replay`, the next run may skip this piece."""
        digest = stored = None
        if replay:
            digest, stored = piece.digest and self.job.digest + piece.digest, replay.facts
            if replay.findings:
                stored += b"\n" + msgspec.json.encode([shifted(one, -piece.line) for one in replay.findings])
        changed = self.run_id in (link.article_run_id, link.product_run_id)
        self._trace(piece, source if changed else b"", digest, *astuple(link), stored, False)

    def trace_refusal(self, piece: Piece, source: bytes) -> None:
        if piece.mapping or (piece.mapping_key and len(number_of(piece.key) or "") <= MAX_NUMBER_LENGTH):
            link = Link(product_id=piece.record_id) if piece.kind == "product" else Link(piece.record_id)
            self._trace(piece, source, None, *astuple(link), None, True)

    def _trace(self, piece: Piece, source: bytes, *columns: object) -> None:
        where: tuple[int | None, ...] = (None, None, None)
        if source:
            self._source_batch = self._source_batch or piece.offset + 1
            where = (self._source_batch, len(self._source), len(source))
            self._source += source
        self._traces.append((self.run_id, piece.mapping_key, *columns, piece.line, *where))

    def report(self, findings: Iterable[Finding]) -> None:
        self._findings += findings

    def finish(self) -> Summary:
        connection = self.job.connection
        _copy(connection, tables.versions, self._version_rows())
        _copy(connection, tables.stored_files, self._files)
        _copy(connection, tables.traces, self._traces)
        if self._source:
            packed = zstd.compress(self._source, level=1)
            _copy(connection, tables.sources, [(self.run_id, self._source_batch, packed)])
        known = self._known()
        _copy(
            connection,
            models.findings,
            [_finding_row(self.run_id, *pair) for pair in zip(self._findings, known, strict=True)],
        )
        self.summary.count_findings(self._findings, known)
        self.summary.count_records(self._gained, 1)
        self.summary.count_records(self._lost, -1)
        for kind, changed in self._changed.items():
            self.summary.of(kind).changed_fields = dict(Counter(changed))
        return self.summary

    def _known(self) -> list[bool]:
        """For each finding, whether one of the supplier's recent published reports had it too."""
        reported = set()
        if self._findings and self.job.recent_reports:
            # The limit bounds the work where thousands of records have no number.
            query = """
                SELECT "check", key, field, value
                FROM unnest(%b::int[]) AS run, unnest(%b::text[]) AS wanted, LATERAL (
                    SELECT * FROM findings WHERE run_id = run AND coalesce(key, '') = wanted LIMIT 1000
                ) found
            """
            keys = list({finding.key or "" for finding in self._findings})
            reported = set(self.job.connection.execute(query, [self.job.recent_reports, keys]).fetchall())
        return [(one.check, one.key, one.field, one.value) in reported for one in self._findings]


def _finding_row(run_id: int, finding: Finding, known: bool) -> tuple[Any, ...]:
    check, severity, message, *place = astuple(finding)
    return (run_id, check, severity, msgspec.json.encode(message), *place, known)


def discard(connection: Connection[Any], run_id: int) -> None:
    for table in (tables.versions, tables.stored_files, tables.traces, tables.sources, models.findings):
        connection.execute(tables.deleting(table.name, "WHERE run_id = %s"), [run_id])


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
