"""BMEcat 1.2, 2005 and ETIM BMEcat."""

import codecs
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datapool.formats.bmecat.catalogue import Catalogue
from datapool.formats.bmecat.xml import first_fault
from datapool.formats.delivery import Delivery, ProvisionType
from datapool.settings import Settings

# How XML marks it in the first two bytes.
_UTF_16 = {
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}


@contextmanager
def open_catalogue(
    path: Path, scratch: Path, overruled: ProvisionType | None, settings: Settings
) -> Iterator[Delivery]:
    path = _cuttable(path, scratch / "utf-8", settings)
    with path.open("rb") as file:
        yield Catalogue(path, file, settings).as_delivery(overruled)


def _cuttable(path: Path, copy: Path, settings: Settings) -> Path:
    """The cutter looks for ASCII bytes, so UTF-16 is saved as UTF-8 first."""
    with path.open("rb") as file:
        encoding = _UTF_16.get(file.read(2))
    if not encoding:
        return path
    try:
        with (
            path.open(encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            target.write(re.sub(r"""^(<\?xml[^>]*?)encoding\s*=\s*(["']).*?\2""", r"\1", source.read(1024)))
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise first_fault(path, settings.max_nesting_depth) from None
    return copy
