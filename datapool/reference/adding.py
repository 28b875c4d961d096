"""Recognise a file by its content, and put it with the reference data."""

import re
from datetime import UTC, datetime
from typing import IO, Any

from xxhash import xxh3_128_hexdigest

from datapool.errors import NotFound, UnreadableFile
from datapool.reference import etim, shelf
from datapool.reference.etim_csv import Release
from datapool.reference.json_schema import read_json_schema
from datapool.reference.shelf import Label
from datapool.storage import Store

MAX_FILE_BYTES = 50 * 1024**2
_ACCEPTED = "Reference data is an ETIM release (the ZIP of CSV files), a BMEcat XSD or xChange's JSON Schema."


def add(store: Store, file: IO[bytes], file_name: str, release: str | None = None) -> Label:
    """`release` is for an ETIM release whose name does not tell."""
    try:
        content, described = _read(file, file_name, release)
    except UnreadableFile as error:
        raise UnreadableFile(f"{file_name[:200]} was not added. {error}") from None
    label = Label(
        **described,
        file_name=file_name[:200].encode(errors="replace").decode(),
        added_at=datetime.now(UTC),
        digest=xxh3_128_hexdigest(described["name"].encode() + content),
    )
    shelf.put(store, label, content)
    return label


def remove(store: Store, name: str) -> Label:
    for item in shelf.items(store):
        if item.label.name == name:
            shelf.take_away(store, item.label)
            return item.label
    raise NotFound(f"There is no reference data named {name}.")


def _read(file: IO[bytes], file_name: str, release: str | None) -> tuple[bytes, dict[str, Any]]:
    if file.seek(0, 2) > MAX_FILE_BYTES:
        raise UnreadableFile(f"It is over the limit of {MAX_FILE_BYTES:,} bytes. {_ACCEPTED}")
    file.seek(0)
    start = file.read(64).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    file.seek(0)
    if start.startswith(b"PK"):
        return _etim(Release(file), file_name, release)
    if start.startswith(b"<"):
        return _xsd(file.read())
    if start.startswith(b"{"):
        return _json_schema(file.read())
    raise UnreadableFile(_ACCEPTED)


def _json_schema(source: bytes) -> tuple[bytes, dict[str, Any]]:
    standard, content = read_json_schema(source)
    return content, {
        "kind": "json-schema",
        "name": standard.replace(" ", "-").lower(),
        "title": standard,
        "version": standard,
        "contents": "JSON Schema",
    }


def _etim(release: Release, file_name: str, given: str | None) -> tuple[bytes, dict[str, Any]]:
    number = release.number(file_name, given)
    return etim.pack(release.classes, release.feature_names, release.value_names), {
        "kind": "etim",
        "name": f"etim-{number.lower()}",
        "title": f"ETIM {number}",
        "version": number,
        "contents": f"{len(release.classes):,} classes, {len(release.feature_names):,} features, "
        f"{len(release.value_names):,} values",
    }


def _xsd(source: bytes) -> tuple[bytes, dict[str, Any]]:
    from datapool.reference.xsd import read_xsd  # Importing xmlschema takes a third of a second.

    xsd = read_xsd(source)
    title = xsd.standard + (" final draft" if xsd.namespace.endswith("fd") else "")
    # BMEcat 1.2 has an XSD for each transaction.
    only = xsd.transactions[0][1:] if len(xsd.transactions) == 1 else ""
    return xsd.content, {
        "kind": "xsd",
        "name": re.sub("[ _]", "-", f"{title}{only}").lower(),
        "title": title,
        "version": xsd.standard,
        "contents": f"XSD for {', '.join(xsd.transactions)}",
        "namespace": xsd.namespace,
        "transactions": xsd.transactions,
    }
