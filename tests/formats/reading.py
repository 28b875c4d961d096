"""Read a whole upload, as the pipeline would."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.delivery import Delivery
from datapool.settings import Settings
from tests.catalogues import article, catalogue


class Read(NamedTuple):
    delivery: Delivery
    entries: list
    sources: list


def read(upload, overruled=None, **settings):
    """`upload` is a path, bytes or text."""
    with TemporaryDirectory() as folder:
        path = upload
        if not isinstance(upload, Path):
            path = Path(folder, "upload")
            path.write_bytes(upload.encode() if isinstance(upload, str) else upload)
        with open_delivery(path, Settings(**settings), overruled) as delivery:
            entries, sources = zip(*delivery.read_all(delivery.pieces), strict=True)
    assert [(piece.key, piece.line) for piece in delivery.pieces] == [(one.key, one.line) for one in entries]
    # Entries are compared by what they say, however they are spelt.
    return Read(delivery, [replace(entry, markup=None) for entry in entries], list(sources))


def only_entry(upload, **options):
    (entry,) = read(upload, **options).entries
    return entry


def entry_with(*more, **options):
    return only_entry(catalogue(article("A", *more, **options)))


def article_with(*more, **options):
    return entry_with(*more, **options).article.record


def product_with(*more, **options):
    return entry_with(*more, **options).product.record


def with_defaults(xml, defaults):
    return xml.replace("</CATALOG>", defaults + "</CATALOG>")


def refusal(upload, **options):
    with pytest.raises(UnreadableFile) as raised:
        read(upload, **options)
    return raised.value
