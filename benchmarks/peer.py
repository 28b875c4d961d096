"""The benchmark's peer: lxml into dlt's scd2 merge on PostgreSQL, tuned for speed.

    python -m benchmarks.peer FILE DATABASE_URL WORK_DIR tables|json|packed

It loads the values that the pool reads from a sample catalogue, and keeps their history. It has no checks,
report or search index. A second call with the same database and folder is a re-delivery.

Each way has the CSV loader and two normalise workers. `tables` lets dlt put lists in child tables, as it
does by default, and `json` has it store them in JSON columns. `packed` also takes serialising and hashing
out of dlt's hands: the fastest way we found.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import psycopg
from lxml import etree
from xxhash import xxh3_128_hexdigest

# Set before dlt is imported, so that it never starts its telemetry.
os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["NORMALIZE__WORKERS"] = "2"
# A worker takes whole files, so one big file would leave the second idle.
os.environ["DATA_WRITER__FILE_MAX_ITEMS"] = "2500"
os.environ["DATA_WRITER__DISABLE_COMPRESSION"] = "true"

import dlt
from dlt.destinations.impl.postgres.configuration import PostgresCredentials

Row = dict[str, Any]

PAGE_SIZE = 500
# The merge uses NOT IN, which turns quadratic once its hash table outgrows work_mem.
WORK_MEM = "256MB"

_NAMESPACE = "{https://www.etim-international.com/bmecat/50}"
_LISTS = ("texts", "features", "prices", "media", "packaging", "relations")


class _Names(dict[object, str]):
    """A column's name for each tag, worked out once."""

    def __missing__(self, tag: str) -> str:
        return self.setdefault(tag, tag.removeprefix(_NAMESPACE).removeprefix("UDX.EDXF.").lower())


_NAMES = _Names()


def load(file: Path, database_url: str, work_dir: Path, way: str) -> dict[str, float]:
    """Merge a catalogue into the schema named `way`. The time leaves out connecting and counting."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        started = time.perf_counter()
        pipeline = dlt.pipeline(
            "catalogue",
            pipelines_dir=str(work_dir),
            destination=dlt.destinations.postgres(_credentials(connection.info)),
            dataset_name=way,
        )
        merge = {"disposition": "merge", "strategy": "scd2"}
        rows = dlt.resource(
            _pages(file, packed=way == "packed"),
            name="products",
            max_table_nesting=None if way == "tables" else 0,
            write_disposition=merge | {"row_version_column_name": "row_hash"} if way == "packed" else merge,
        )
        pipeline.run(rows, loader_file_format="csv")
        seconds = time.perf_counter() - started
        [(stored, retired)] = connection.execute(f"SELECT count(*), count(_dlt_valid_to) FROM {way}.products")
    return {"seconds": round(seconds, 3), "rows": stored - retired, "retired": retired}


def _credentials(info: psycopg.ConnectionInfo) -> PostgresCredentials:
    """dlt insists on a host, a user and a password, which a socket's URL may leave out."""
    return PostgresCredentials(
        {
            "host": quote(info.host, safe=":"),
            "port": info.port,
            "database": info.dbname,
            "username": info.user,
            "password": info.password or "unused",
            "query": {"options": f"-cwork_mem={WORK_MEM}"},
        }
    )


def _pages(file: Path, packed: bool) -> Iterator[list[Row]]:
    page = []
    for _, product in etree.iterparse(file, tag=f"{_NAMESPACE}PRODUCT", remove_blank_text=True):
        page.append(_packed(_read(product)) if packed else _read(product))
        product.clear()
        if (parent := product.getparent()) is not None:
            del parent[: parent.index(product)]
        if len(page) == PAGE_SIZE:
            yield page
            page = []
    yield page


def _packed(row: Row) -> Row:
    """Lists as JSON text, and a ready hash: quicker than dlt's child tables, JSON columns and own hash."""
    row["row_hash"] = xxh3_128_hexdigest(msgspec.json.encode(row))
    for name in _LISTS:
        row[name] = msgspec.json.encode(row[name]).decode()
    return row


def _read(product: etree._Element) -> Row:
    row: Row = {name: [] for name in _LISTS}
    _walk(product, row)
    return row


def _walk(parent: etree._Element, row: Row) -> None:
    for element in parent:
        match name := _NAMES[element.tag]:
            case "feature":
                code, value, *more = [part.text for part in element]
                row["features"].append({"code": code, "value": value, "more": more[0] if more else None})
            case "description_short" | "description_long" | "keyword":
                row["texts"].append({"kind": name, "language": element.get("lang"), "text": element.text})
            case "mime":
                row["media"].append(_fields(element))
            case "product_price":
                row["prices"].append(_fields(element) | {"type": element.get("price_type")})
            case "datetime":
                row[element.get("type", name)] = element[0].text
            case "packing_unit":
                row["packaging"].append(_fields(element))
            case "product_reference":
                row["relations"].append(_fields(element) | {"type": element.get("type")})
            case _ if len(element):
                _walk(element, row)
            case _:
                row[name] = element.text


def _fields(element: etree._Element) -> Row:
    return {_NAMES[child.tag]: child.text for child in element}


if __name__ == "__main__":
    file, database_url, work_dir, way = sys.argv[1:]
    print(json.dumps(load(Path(file), database_url, Path(work_dir), way)))
