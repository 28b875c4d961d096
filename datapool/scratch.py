"""Temporary folders. One can hold gigabytes, so what a killed process has left is removed by the next."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from datapool.errors import Outage

_PREFIX = "datapool-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        parent = Path(gettempdir())
    except FileNotFoundError as error:  # This is how it reports that each candidate is full.
        raise Outage(error.strerror) from None
    for other in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(other, fcntl.LOCK_EX | fcntl.LOCK_NB) as folder:
            # An empty one may be about to be locked.
            if os.fstat(folder).st_uid == os.geteuid() and any(other.iterdir()):
                shutil.rmtree(other)
    own = TemporaryDirectory(prefix=_PREFIX)
    with _locked(Path(own.name), fcntl.LOCK_SH), own:
        yield Path(own.name)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, how)
        yield descriptor
    finally:
        os.close(descriptor)
