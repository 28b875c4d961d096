"""Reference data that the operator has added. It lies in files, so that checking needs no database."""

from pathlib import Path

from xxhash import xxh3_128_digest


class Reference:
    def __init__(self, home: Path) -> None:
        self.folder = home / "reference"

    @property
    def digest(self) -> bytes:
        files = sorted(path for path in self.folder.rglob("*") if path.is_file())
        return xxh3_128_digest(b"".join(xxh3_128_digest(path.read_bytes()) for path in files))
