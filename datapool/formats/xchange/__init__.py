"""ETIM xChange 1.1 and 2.0."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery, ProvisionType
from datapool.formats.recognition import BEFORE_TEXT
from datapool.formats.xchange.catalogue import Catalogue
from datapool.phrases import say
from datapool.settings import Settings

# Members come in any order, so the head may show the header, a supplier or only a product.
_OWN_NAME = re.compile(
    rb'"(?:Catalogue(?:Id|Type|ValidityStart)"\s*+:|Supplier"\s*+:\s*+\[|ProductIdentification"\s*+:)'
)
# The schema has the same names, and may lie beside the catalogue.
_SCHEMA = re.compile(rb'"properties"\s*+:\s*+\{\s*+"(?:SchemaVersion|CatalogueId)"')


def recognises(head: bytes) -> bool:
    text = head.replace(b"\0", b"") if head.lstrip(BEFORE_TEXT).startswith(b"{") else b""
    return bool(_OWN_NAME.search(text)) and not _SCHEMA.search(text)


@contextmanager
def open_catalogue(
    path: Path, scratch: Path, overruled: ProvisionType | None, settings: Settings
) -> Iterator[Delivery]:
    path = _in_utf_8(path, scratch / f"{path.name}.utf-8")
    with path.open("rb") as file:
        yield Catalogue(path, file, settings).as_delivery(overruled)


def _in_utf_8(path: Path, copy: Path) -> Path:
    """PowerShell writes UTF-16."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    if encoding.startswith("utf-8"):
        return path
    try:
        with (
            path.open(encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise UnreadableFile(
            say("The file is not whole in {encoding}. Export it again.", encoding=encoding.upper())
        ) from None
    return copy
