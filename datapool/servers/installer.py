"""A program that takes a folder and packages, and installs them from conda-forge or prints why it cannot."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

import rattler

from datapool.servers.programs import COMPLETE


def install_once(prefix: Path, wanted: list[str]) -> None:
    prefix.parent.mkdir(mode=0o755 if os.geteuid() == 0 else 0o700, parents=True, exist_ok=True)
    with open(prefix.with_suffix(".lock"), "a", opener=_private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / COMPLETE).exists():
            return
        print(f"Installing {' and '.join(wanted)} into {prefix.parent} (once)", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted install left
        downloads = prefix / "downloads"
        asyncio.run(_install(prefix, wanted, downloads))
        shutil.rmtree(downloads)
        os.sync()  # a power cut must not leave the mark without the files
        (prefix / COMPLETE).touch()


async def _install(prefix: Path, wanted: list[str], downloads: Path) -> None:
    client = rattler.Client([rattler.networking.RetryMiddleware(3)])
    packages = await rattler.solve(
        ["conda-forge"],
        wanted,
        gateway=rattler.Gateway(cache_dir=downloads, client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads, client=client, show_progress=False)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)  # whoever can read a lock can hold it


if __name__ == "__main__":
    try:
        install_once(Path(sys.argv[1]), sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:  # rattler's errors have no common root
        print(error)
        sys.exit(1)
