"""BMEcat 1.2, 2005 and ETIM BMEcat."""

import codecs
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats.bmecat.catalogue import Catalogue
from datapool.formats.delivery import Delivery, ProvisionType


@contextmanager
def open_catalogue(
    path: Path, scratch: Path, overruled: ProvisionType | None, rules: bytes, max_record_bytes: int
) -> Iterator[Delivery]:
    path = _cuttable(path, scratch / "utf-8")
    with path.open("rb") as file:
        yield Catalogue(path, file, max_record_bytes).as_delivery(overruled, rules)


def _cuttable(path: Path, copy: Path) -> Path:
    """The cutter looks for ASCII bytes, so UTF-16, which XML marks with a BOM, is saved as UTF-8 first."""
    with path.open("rb") as file:
        if file.read(2) not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return path
    try:
        with (
            path.open(encoding="utf-16", newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            target.write(re.sub(r"""^(<\?xml[^>]*?)encoding\s*=\s*(["']).*?\2""", r"\1", source.read(1024)))
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise UnreadableFile(
            "The file is damaged or cut off: it is not whole UTF-16. Export it again."
        ) from None
    return copy
