"""A service's health, as a file in its home. Reading that takes no connection and no slow import."""

import time
from contextlib import suppress
from pathlib import Path

from datapool.settings import Settings

# A service writes every few seconds, unless a server keeps it waiting.
STALE_SECONDS = 30


def report(settings: Settings, service: str, problems: list[str]) -> None:
    with suppress(OSError):  # On a full disk the report grows stale, which says as much.
        (path := _path(settings, service)).parent.mkdir(exist_ok=True)
        path.with_suffix(".new").write_text(" ".join(problems))
        path.with_suffix(".new").replace(path)


def withdraw(settings: Settings, service: str) -> None:
    # A stop may have come in the middle of a report.
    for path in (_path(settings, service), _path(settings, service).with_suffix(".new")):
        path.unlink(missing_ok=True)


def problem(settings: Settings, service: str) -> str | None:
    path = _path(settings, service)
    try:
        silent = time.time() - path.stat().st_mtime
        said = path.read_text()
    except FileNotFoundError:
        return f"It is not running with DATAPOOL_HOME={settings.home}."
    return f"It has not reported for {silent:.0f} seconds." if silent > STALE_SECONDS else said or None


def _path(settings: Settings, service: str) -> Path:
    return settings.home / "health" / service
