"""From an uploaded file to a delivery. A new format is one package that yields entries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from datapool.errors import UnreadableFile
from datapool.formats import bmecat
from datapool.formats.delivery import Delivery, ProvisionType
from datapool.formats.unpack import unpack
from datapool.settings import Settings


@contextmanager
def open_delivery(
    upload: Path, settings: Settings, overruled: ProvisionType | None = None
) -> Iterator[Delivery]:
    with TemporaryDirectory(prefix="datapool-") as scratch:
        data = unpack(upload, Path(scratch), settings.max_unpacked_bytes)
        with bmecat.open_catalogue(data, Path(scratch), overruled, settings.max_record_bytes) as delivery:
            if not delivery.pieces:
                raise UnreadableFile(
                    "The catalogue holds no products or articles. Export it again with its records."
                )
            yield delivery
