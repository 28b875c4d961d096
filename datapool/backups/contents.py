"""What a backup holds: the manifest, and then each table and file as an entry."""

from datetime import datetime

import msgspec

MANIFEST, TABLES, FILES = "manifest.json", "tables/", "files/"
FORMAT = 1


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    # The last migration that its tables have had.
    revision: str
    made_at: datetime
    secret_key: str
    columns: dict[str, list[str]]
    sequences: dict[str, int]


class Totals(msgspec.Struct):
    made_at: datetime
    rows: int = 0
    files: int = 0
    # That the database names and the store lacks.
    missing: list[str] = []
